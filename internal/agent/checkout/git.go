package checkout

import (
	"context"
	"fmt"
	"slices"
	"strconv"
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

// Commit returns the full hash of a commit, given in any spelling that git takes.
func (c Checkout) Commit(ctx context.Context, commit string) (string, error) {
	if !c.InGit() {
		return "", apierr.Invalid("%s is in no git repository", c.Dir)
	}
	hash, err := c.Git().Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", strings.TrimSpace(commit)+"^{commit}")
	if git.SaidNo(err) {
		return "", apierr.New(ledger.BadInput, "not-found", "this repository has no commit %.80q", commit)
	}
	return hash, err
}

// Tips returns the commits at which a branch stands, here and as last fetched.
func (c Checkout) Tips(ctx context.Context, branch string) (tips []string) {
	if !c.InGit() {
		return nil
	}
	for _, prefix := range []string{"refs/heads/", "refs/remotes/", "refs/remotes/origin/"} {
		if hash, err := c.Git().Run(ctx, "show-ref", "--verify", "--hash", prefix+branch); err == nil && !slices.Contains(tips, hash) {
			tips = append(tips, hash)
		}
	}
	return tips
}

// CommitOn returns the full hash of a commit that is on a branch, here or as last fetched.
func (c Checkout) CommitOn(ctx context.Context, commit, branch string) (string, error) {
	hash, err := c.Commit(ctx, commit)
	if err != nil {
		return "", err
	}
	why := fmt.Sprintf("this repository has no branch %s, which is the plan's target; make or fetch it, or amend target_branch", branch)
	for _, tip := range c.Tips(ctx, branch) {
		if _, err := c.Git().Run(ctx, "merge-base", "--is-ancestor", hash, tip); !git.SaidNo(err) {
			return hash, err
		}
		why = fmt.Sprintf("%.12s is not on %s, the plan's target branch; merge it, then deliver the commit as it stands there", hash, branch)
	}
	return "", apierr.New(ledger.Refused, "not-on-branch", "%s", why)
}

// Predates reports whether a commit was on the target branch when a commitment was offered. If this
// repository has none of the commits at which the branch then stood, it goes by the commit's date.
func (c Checkout) Predates(ctx context.Context, hash string, m ledger.Commitment) (bool, error) {
	var known bool
	for _, base := range m.Base {
		_, err := c.Git().Run(ctx, "merge-base", "--is-ancestor", hash, base)
		if err == nil {
			return true, nil
		}
		known = known || git.SaidNo(err)
	}
	if known {
		return false, nil
	}
	date, err := c.Git().Run(ctx, "show", "--no-patch", "--no-show-signature", "--format=%ct", hash)
	if err != nil {
		return false, err
	}
	seconds, err := strconv.ParseInt(date, 10, 64)
	return seconds < m.Offered.Unix(), err
}
