package ledger

import (
	"context"

	"github.com/record/record/internal/ops/steps"
)

// ListPaths lists the paths that have versions, in order, each with its newest version.
func (l *Ledger) ListPaths(ctx context.Context, req ListPathsRequest) (List[PathHead], error) {
	return steps.ListPaths.Call(ctx, l.handle(), req)
}

// History lists the versions of a path, newest first.
func (l *Ledger) History(ctx context.Context, req HistoryRequest) (List[PastVersion], error) {
	return steps.History.Call(ctx, l.handle(), req)
}

// GetStep returns a step, whose id is the Inputs of its outputs.
func (l *Ledger) GetStep(ctx context.Context, id string) (Step, error) {
	return steps.GetStep.Call(ctx, l.handle(), steps.StepRequest{ID: id})
}
