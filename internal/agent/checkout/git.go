package checkout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

// Git runs git at the top of the worktree, and returns what it prints, less the last line feed.
func (c Checkout) Git(ctx context.Context, args ...string) (string, error) {
	if !c.InGit() {
		return "", apierr.Invalid("%s is in no git repository", c.Dir)
	}
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = c.Root
	out, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(exit.Stderr))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// GitPaths is Git for a command that prints paths ended by NUL.
func (c Checkout) GitPaths(ctx context.Context, args ...string) ([]string, error) {
	out, err := c.Git(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// saidNo tells git's exit code 1, by which its queries say no, from a failure.
func saidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// MainBranch returns the first of main and master that exists, or else the branch of the first
// worktree. It is empty outside git.
func (c Checkout) MainBranch(ctx context.Context) string {
	for _, name := range []string{"main", "master"} {
		if _, err := c.Git(ctx, "show-ref", "--verify", "--quiet", "refs/heads/"+name); err == nil {
			return name
		}
	}
	name, _ := c.Git(ctx, "--git-dir", c.Common, "symbolic-ref", "--quiet", "--short", "HEAD")
	return name
}

// CommitOn returns the full hash of a commit that is on a branch, here or as last fetched.
func (c Checkout) CommitOn(ctx context.Context, commit, branch string) (string, error) {
	hash, err := c.Git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", strings.TrimSpace(commit)+"^{commit}")
	if saidNo(err) {
		return "", apierr.New(ledger.BadInput, "not-found", "this repository has no commit %.80q", commit)
	}
	if err != nil {
		return "", err
	}
	why := fmt.Sprintf("this repository has no branch %s, which is the plan's target; make or fetch it, or amend target_branch", branch)
	for _, prefix := range []string{"refs/heads/", "refs/remotes/", "refs/remotes/origin/"} {
		if _, err := c.Git(ctx, "show-ref", "--verify", "--quiet", prefix+branch); err != nil {
			continue
		}
		if _, err := c.Git(ctx, "merge-base", "--is-ancestor", hash, prefix+branch); !saidNo(err) {
			return hash, err
		}
		why = fmt.Sprintf("%.12s is not on %s, the plan's target branch; merge it, then deliver the commit as it stands there", hash, branch)
	}
	return "", apierr.New(ledger.Refused, "not-on-branch", "%s", why)
}
