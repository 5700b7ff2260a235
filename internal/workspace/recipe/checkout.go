package recipe

import (
	"context"
	"strings"

	"github.com/record/record/internal/workspace/git"
)

// A Checkout is the state of the git worktree that a command ran in.
type Checkout struct {
	Commit string `json:"commit"`
	Dirty  bool   `json:"dirty"` // a tracked file differs from the commit
}

// CheckoutAt returns nil outside a repository, before its first commit, or without git.
func CheckoutAt(ctx context.Context, dir string) *Checkout {
	// Without the first option, status takes the index lock, and could fail the user's own git.
	out, err := git.Runner{Dir: dir}.Run(ctx, "--no-optional-locks", "status",
		"--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=no")
	if err != nil {
		return nil
	}
	var c Checkout
	for line := range strings.Lines(out) {
		if commit, ok := strings.CutPrefix(line, "# branch.oid "); ok {
			c.Commit = strings.TrimSpace(commit)
		}
		c.Dirty = c.Dirty || !strings.HasPrefix(line, "#")
	}
	if c.Commit == "(initial)" {
		return nil
	}
	return &c
}
