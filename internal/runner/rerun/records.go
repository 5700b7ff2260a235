package rerun

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/internal/workspace/recipe"
	"github.com/record/record/ledger"
)

// InLedger returns a ledger's records. An input that was recorded by reference is taken from the workspace.
func InLedger(l *ledger.Ledger, space *workspace.Workspace) Records {
	return inLedger{(*op.Handle)(l), space}
}

type inLedger struct {
	ledger *op.Handle
	space  *workspace.Workspace
}

func (in inLedger) Step(ctx context.Context, id string) (steps.Step, error) {
	return steps.GetStep.Call(ctx, in.ledger, steps.StepRequest{ID: id})
}

func (in inLedger) Recipe(ctx context.Context, step steps.Step) (recipe.Recipe, error) {
	return pipeline.ReadRecipe(ctx, in.ledger, step.Command)
}

func (in inLedger) Open(ctx context.Context, input steps.File) (io.ReadCloser, error) {
	_, content, err := results.OpenContent(ctx, in.ledger, input.ID)
	if !pipeline.LacksBytes(err) {
		return content, err
	}
	if now, err := in.space.Look(ctx, input.Path); err != nil || !now.Present || now.Content.Digest != input.Digest {
		return nil, cmp.Or(err, ErrNoBytes)
	}
	return os.Open(in.space.FileOf(input.Path))
}

func (in inLedger) Reproduced(ctx context.Context, step steps.Step) (string, error) {
	req := steps.ReproduceRequest{Step: step.ID}
	for _, output := range step.Outputs {
		req.Digests = append(req.Digests, output.Digest)
	}
	recorded, err := steps.Reproduce.Call(ctx, in.ledger, req)
	if err != nil {
		return "", err
	}
	return recorded.Artifacts[0].ID, nil
}
