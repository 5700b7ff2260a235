package checkout

import (
	"context"
	"slices"

	"github.com/record/record/internal/rules/glob"
	"github.com/record/record/ledger"
)

const filesInOverlap = 20

// Complete fills in what a request needs from the worktree, the same for every front end. request
// points to the request of any operation; most need nothing.
func (c Checkout) Complete(ctx context.Context, l *ledger.Ledger, request any) (err error) {
	switch req := request.(type) {
	case *ledger.DeclareScopeRequest:
		if req.Paths, err = c.Patterns(req.Paths); err == nil {
			req.Not, err = c.Patterns(req.Not)
		}
	case *ledger.CheckPathsRequest:
		req.Paths, err = c.Paths(req.Paths)
	case *ledger.ProposeAgreementRequest:
		if req.Plan.TargetBranch == "" {
			req.Plan.TargetBranch = c.MainBranch(ctx)
		}
	case *ledger.DeliverCommitmentRequest:
		var m ledger.Commitment
		if m, err = l.GetCommitment(ctx, req.Commitment); err == nil {
			req.Branch = m.TargetBranch
			req.Commit, err = c.CommitOn(ctx, req.Commit, req.Branch)
		}
	}
	return err
}

// NameFiles adds to each overlap the first twenty of the worktree's files that lie in it.
func (c Checkout) NameFiles(ctx context.Context, scopes ...ledger.Scope) {
	if !slices.ContainsFunc(scopes, func(s ledger.Scope) bool { return len(s.Overlaps) > 0 }) {
		return
	}
	// Without git an overlap still has its example.
	files, _ := c.Git().Fields(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for _, s := range scopes {
		for i := range s.Overlaps {
			o := &s.Overlaps[i]
			own, other := glob.Set{Paths: s.Paths, Not: s.Not}, glob.Set{Paths: o.Paths, Not: o.Not}
			for _, file := range files {
				if len(o.Files) < filesInOverlap && own.Covers(file) && other.Covers(file) && !slices.Contains(o.Files, file) {
					o.Files = append(o.Files, file)
				}
			}
		}
	}
}
