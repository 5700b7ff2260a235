package capture

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/internal/workspace/recipe"
)

// earlierRuns bounds how far back a run that is up to date is looked for.
const earlierRuns = 64

// skip returns an earlier run of the same step whose inputs and outputs are all still in place.
func (r *run) skip(ctx context.Context) (*steps.Step, error) {
	survey := pipeline.New(r.ledger, r.Space)
	ids, err := r.sameSteps(ctx, survey)
	if err != nil {
		return nil, err
	}
	var outdated *steps.Step // the last run whose outputs are the ones in place
	for _, id := range ids {
		step, inPlace, err := r.outputsInPlace(ctx, survey, id)
		if err != nil {
			return nil, err
		} else if !inPlace {
			continue
		}
		changes, err := survey.Changes(ctx, id)
		if err != nil {
			return nil, err
		}
		_, toFile := regularFile(r.Out)
		if len(changes) == 0 && step.Attrs[StdinAttr] == "" && (step.Attrs[stdoutAttr] == "" || !toFile) && r.inputsPresent(ctx, survey, step) {
			return &step, r.refillStdout(ctx, step.Outputs)
		}
		if outdated == nil {
			outdated = &step
		}
	}
	if outdated == nil {
		return nil, nil
	}
	return nil, r.undoInPlace(ctx, survey, *outdated)
}

// sameSteps lists this user's runs of the action, and then anyone's that made what its first output holds.
func (r *run) sameSteps(ctx context.Context, survey *pipeline.Survey) ([]string, error) {
	tagged, err := steps.ListTagged.Call(ctx, r.ledger, steps.TaggedRequest{Tag: recipe.ThisUser().Tag(r.Action), Limit: earlierRuns})
	ids := tagged.Items
	if len(r.Writes) > 0 && err == nil {
		var found workspace.Found
		var files []pipeline.File
		if found, err = survey.Expand(ctx, r.Writes[0]); err == nil {
			files, err = survey.Versions(ctx, slices.DeleteFunc(slices.Clone(found.Places), func(place string) bool { return !workspace.IsPath(place) }))
		}
		for _, f := range files {
			if f.Version.Step != "" && !slices.Contains(ids, f.Version.Step) && len(ids) < 2*earlierRuns {
				ids = append(ids, f.Version.Step)
			}
		}
	}
	key := r.Key()
	return slices.DeleteFunc(ids, func(id string) bool {
		earlier, err := survey.Recipe(ctx, id)
		return err != nil || earlier.Key() != key
	}), err
}

func (r *run) outputsInPlace(ctx context.Context, survey *pipeline.Survey, id string) (steps.Step, bool, error) {
	step, err := steps.GetStep.Call(ctx, r.ledger, steps.StepRequest{ID: id})
	if err != nil || step.Status != "accepted" && step.Status != "partial" {
		return step, false, err
	}
	// Outside a workspace only the names are on record.
	places := map[string]string{}
	for place := range r.before {
		places[r.Space.Name(place)] = place
	}
	for _, output := range step.Outputs {
		place := cmp.Or(output.Path, places[output.Name])
		switch {
		case place == "" && len(r.Writes) == 0:
			continue // the line that stands for no output
		case place == "":
			return step, false, nil
		case place == r.Stdout && !r.Append:
			if stored, err := pipeline.IsStored(ctx, r.ledger, output.Digest); !stored {
				return step, false, err
			}
			continue
		}
		sights, err := survey.Look(ctx, []string{place})
		if err != nil {
			return step, false, err
		}
		if now := sights[0]; !now.Present || now.Content.Digest != output.Digest {
			if later, err := survey.RewrittenFrom(ctx, place, output.Digest); !later {
				return step, false, err
			}
		}
	}
	return step, true, nil
}

// inputsPresent keeps a command from passing for up to date when a file has come or gone.
func (r *run) inputsPresent(ctx context.Context, survey *pipeline.Survey, step steps.Step) bool {
	earlier, _ := survey.Recipe(ctx, step.ID)
	if len(earlier.Outside) > 0 && !recipe.ThisUser().Wrote(earlier) {
		return false // they were not compared
	}
	known := map[string]bool{}
	for _, f := range slices.Concat(step.Inputs, step.Outputs) {
		known[f.Path] = true
	}
	for _, path := range r.arguments {
		if r.before[path].Exists() != known[path] && !r.Space.Installed(path) && !r.isStream(path, r.Out) && !r.isStream(path, r.Err) {
			return false
		}
	}
	return !slices.ContainsFunc(r.Inputs(), func(pattern workspace.Pattern) bool {
		base, _ := pattern.Split()
		_, err := os.Stat(r.Space.FileOf(base))
		return err != nil
	})
}

// refillStdout writes the recorded output again, since the shell has emptied its file.
func (r *run) refillStdout(ctx context.Context, outputs []steps.File) error {
	at := slices.IndexFunc(outputs, func(f steps.File) bool { return f.Name == r.Space.Name(r.Stdout) })
	if r.Stdout == "" || r.Append || at < 0 {
		return nil
	}
	return r.copyToStdout(ctx, outputs[at].ID)
}

func (r *run) copyToStdout(ctx context.Context, id string) error {
	_, content, err := results.OpenContent(ctx, r.ledger, id)
	if err != nil {
		return err
	}
	defer content.Close()
	if err = r.Out.Truncate(0); err == nil {
		_, err = r.Out.Seek(0, io.SeekStart)
	}
	if err == nil {
		_, err = io.Copy(r.Out, content)
	}
	return err
}

// undoInPlace puts back what an earlier run rewrote, so that the step is not applied to its own output.
func (r *run) undoInPlace(ctx context.Context, survey *pipeline.Survey, earlier steps.Step) error {
	wrote := map[string]bool{}
	for _, output := range earlier.Outputs {
		wrote[output.Path] = output.Path != ""
	}
	for _, input := range earlier.Inputs {
		if !wrote[input.Path] {
			continue
		}
		rewritten, err := survey.RewrittenFrom(ctx, input.Path, input.Digest)
		switch {
		case err != nil || !rewritten:
		case input.Path == r.Stdout:
			err = r.copyToStdout(ctx, input.ID)
		default:
			err = pipeline.Restore(ctx, r.ledger, r.Space, input.Path, input.ID)
		}
		if err != nil {
			return fmt.Errorf("%s was rewritten in place by this step, and cannot be put back as it was: %w", r.Space.Shown(input.Path), err)
		} else if rewritten {
			r.Warn("%s is back at %s, as it was before this step rewrote it", r.Space.Shown(input.Path), input.ID)
		}
	}
	r.recipe.Fresh = nil
	return r.stampFiles(ctx)
}
