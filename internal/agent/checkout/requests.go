package checkout

import (
	"cmp"
	"context"
	"slices"
	"strings"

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
		req.Plan.TargetBranch = cmp.Or(req.Plan.TargetBranch, c.MainBranch(ctx))
		err = c.completePlan(ctx, &req.Plan, "")
	case *ledger.AmendAgreementRequest:
		err = c.completeAmendment(ctx, l, req)
	case *ledger.DeliverCommitmentRequest:
		var m ledger.Commitment
		if m, err = l.GetCommitment(ctx, req.Commitment); err == nil {
			req.Branch = m.TargetBranch
			req.Commit, err = c.CommitOn(ctx, req.Commit, req.Branch)
		}
		if err == nil {
			req.Old, err = c.Predates(ctx, req.Commit, m)
		}
	}
	return err
}

func (c Checkout) completePlan(ctx context.Context, plan *ledger.Plan, lastBranch string) (err error) {
	plan.Base = c.Tips(ctx, cmp.Or(strings.TrimSpace(plan.TargetBranch), lastBranch))
	for i := 0; i < len(plan.Commitments) && err == nil; i++ {
		if m := &plan.Commitments[i]; m.Commit != "" {
			m.Commit, err = c.Commit(ctx, m.Commit)
		}
	}
	return err
}

func (c Checkout) completeAmendment(ctx context.Context, l *ledger.Ledger, req *ledger.AmendAgreementRequest) (err error) {
	for name, commit := range req.Commits {
		if req.Commits[name], err = c.Commit(ctx, commit); err != nil {
			return err
		}
	}
	if req.Plan == nil {
		return nil
	}
	g, err := l.GetAgreement(ctx, req.ID)
	if err != nil {
		return err
	}
	return c.completePlan(ctx, req.Plan, g.TargetBranch)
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
