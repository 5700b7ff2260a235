package capture

import (
	"context"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

// The command's description is stored with the inputs.
const mostInputs = op.MaxFiles - 1

func (r *run) findInputs() error {
	for _, pattern := range r.In {
		files, err := r.finder.find(pattern)
		if err != nil {
			return apierr.Invalid("--in: %v", err)
		}
		if len(files) == 0 {
			return apierr.Invalid("--in %s: there is no such file, and none in a folder or glob of that name", pattern)
		}
		r.inputs = append(r.inputs, files...)
	}
	if r.inputs = r.distinct(r.inputs); len(r.inputs) > mostInputs {
		return apierr.Invalid("%d inputs are over the limit of %d; pack them into an archive, or name a manifest of them", len(r.inputs), mostInputs)
	}
	return r.before.add(r.inputs)
}

// hashInputs fills in the request's inputs, with the bytes of only those that the ledger lacks. It
// returns the ids of the others.
func (r *run) hashInputs(ctx context.Context, req *steps.BeginRunRequest) ([]string, error) {
	req.Inputs = make([]steps.RunInput, len(r.inputs))
	group, hashing := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range r.inputs {
		group.Go(func() error {
			digest, err := digestOf(hashing, path)
			req.Inputs[i] = steps.RunInput{Name: r.label(path), Digest: digest}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	known, err := steps.FindInputs.Call(ctx, (*op.Handle)(r.ledger), steps.InputsQuery{Inputs: req.Inputs})
	for i, id := range known {
		if id == "" {
			req.Files = append(req.Files, ledger.File{Path: r.inputs[i]})
		}
	}
	return known, err
}

func digestOf(ctx context.Context, path string) (artifact.Digest, error) {
	file, err := os.Open(path)
	if err != nil {
		return artifact.Digest{}, apierr.Invalid("--in: %v", err)
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { file.Close() })()
	content, err := artifact.Sum(file)
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	return content.Digest, err
}
