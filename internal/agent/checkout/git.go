package checkout

import (
	"context"
	"fmt"
	"strings"

	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/workspace/git"
	"github.com/record/record/ledger"
)

// Git runs at the top of the worktree.
func (c Checkout) Git() git.Runner { return git.Runner{Dir: c.Root} }

// MainBranch returns the first of main and master that exists, or else the branch of the first
// worktree. It is empty outside git.
func (c Checkout) MainBranch(ctx context.Context) string {
	if !c.InGit() {
		return ""
	}
	for _, name := range []string{"main", "master"} {
		if _, err := c.Git().Run(ctx, "show-ref", "--verify", "--quiet", "refs/heads/"+name); err == nil {
			return name
		}
	}
	name, _ := c.Git().Run(ctx, "--git-dir", c.Common, "symbolic-ref", "--quiet", "--short", "HEAD")
	return name
}

// CommitOn returns the full hash of a commit that is on a branch, here or as last fetched.
func (c Checkout) CommitOn(ctx context.Context, commit, branch string) (string, error) {
	if !c.InGit() {
		return "", apierr.Invalid("%s is in no git repository", c.Dir)
	}
	hash, err := c.Git().Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", strings.TrimSpace(commit)+"^{commit}")
	if git.SaidNo(err) {
		return "", apierr.New(ledger.BadInput, "not-found", "this repository has no commit %.80q", commit)
	}
	if err != nil {
		return "", err
	}
	why := fmt.Sprintf("this repository has no branch %s, which is the plan's target; make or fetch it, or amend target_branch", branch)
	for _, prefix := range []string{"refs/heads/", "refs/remotes/", "refs/remotes/origin/"} {
		if _, err := c.Git().Run(ctx, "show-ref", "--verify", "--quiet", prefix+branch); err != nil {
			continue
		}
		if _, err := c.Git().Run(ctx, "merge-base", "--is-ancestor", hash, prefix+branch); !git.SaidNo(err) {
			return hash, err
		}
		why = fmt.Sprintf("%.12s is not on %s, the plan's target branch; merge it, then deliver the commit as it stands there", hash, branch)
	}
	return "", apierr.New(ledger.Refused, "not-on-branch", "%s", why)
}
