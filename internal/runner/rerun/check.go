package rerun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/runner/capture"
	"github.com/record/record/internal/runner/proc"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/internal/workspace/recipe"
)

// ErrNoBytes is what Records say of a file whose bytes they do not have.
var ErrNoBytes = errors.New("its bytes are not at hand")

// Records are where a check finds steps and files: a ledger, or a release.
type Records interface {
	// Step returns a step with its outputs, and with the steps that made its inputs.
	Step(ctx context.Context, id string) (steps.Step, error)
	Recipe(ctx context.Context, step steps.Step) (recipe.Recipe, error)
	// Open gives the bytes of an input, or ErrNoBytes. The check verifies them.
	Open(ctx context.Context, input steps.File) (io.ReadCloser, error)
	// Reproduced is told of a step that gave the same bytes, and returns the artifact that records that, if one does.
	Reproduced(ctx context.Context, step steps.Step) (string, error)
}

// CheckRequest says which steps to rebuild.
type CheckRequest struct {
	Steps  []string
	Top    string // of the workspace here, if there is one
	Actor  string // whose steps run without Yes
	Yes    bool
	DryRun bool
	capture.Streams
	Warn   func(format string, args ...any)
	Report func(Outcome)

	someOutputs bool // the records may leave out some outputs of a step, so others that appear are no difference
}

type check struct {
	CheckRequest
	records  Records
	root     string
	scratch  map[string]*workspace.Workspace // by step, once it has been tried; nil if it left nothing
	outcomes []Outcome
}

// Check runs each step in a scratch folder that has its recorded inputs, and compares what comes out
// with its outputs. An input whose bytes are not at hand is rebuilt first, if a step made it,
// and is used as it comes out.
func Check(ctx context.Context, records Records, req CheckRequest) (_ []Outcome, err error) {
	c := &check{CheckRequest: req, records: records, scratch: map[string]*workspace.Workspace{}}
	if c.root, err = os.MkdirTemp("", "record-check-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(c.root)
	for _, id := range req.Steps {
		if err := cmp.Or(c.step(ctx, id), ctx.Err()); err != nil {
			return c.outcomes, err
		}
	}
	return c.outcomes, nil
}

func (c *check) step(ctx context.Context, id string) error {
	if _, tried := c.scratch[id]; tried {
		return nil
	}
	c.scratch[id] = nil
	step, err := c.records.Step(ctx, id)
	if err != nil {
		return err
	}
	r, unknown := c.records.Recipe(ctx, step)
	outcome := outcomeOf(step, r)
	if err = cmp.Or(repeatable(step, r, unknown), c.allow(step, r)); err == nil {
		outcome.warnOfWithheld(c.Warn)
	}
	if err == nil && c.DryRun {
		outcome.Status = WouldRun
	} else if err == nil {
		err = c.rebuild(ctx, step, r, &outcome)
	}
	if err != nil {
		outcome = outcome.stopped(err)
	}
	c.outcomes = append(c.outcomes, outcome)
	c.Report(outcome)
	return nil
}

// allow refuses a step that would reach out of the scratch folder, which is no sandbox.
func (c *check) allow(step steps.Step, r recipe.Recipe) error {
	for _, top := range []string{r.Workspace, c.Top} {
		if r.Mentions(top) {
			return refuse("absolute-path", "it names the workspace %s by its absolute path, so it would work there and not in a scratch folder", top)
		}
	}
	if slices.ContainsFunc(step.Outputs, func(f steps.File) bool { return f.Path == "" }) || slices.ContainsFunc([]string{r.Stdout, r.Stderr}, func(place string) bool { return place != "" && !workspace.IsPath(place) }) {
		return refuse("outside-workspace", "it has an output outside the workspace, which it would overwrite")
	}
	if c.Yes {
		return nil
	}
	return trusted(step, r, c.Actor)
}

func (c *check) rebuild(ctx context.Context, step steps.Step, r recipe.Recipe, outcome *Outcome) error {
	top, err := os.MkdirTemp(c.root, "")
	if err != nil {
		return err
	}
	space := workspace.At(top)
	for _, input := range step.Inputs {
		if input.Path != "" {
			if err := c.layOut(ctx, space, input, outcome); err != nil {
				return err
			}
		}
	}
	if err := layOutFolders(space, step, r); err != nil {
		return err
	}
	outcome.Status = Running
	c.Report(*outcome)
	if err := c.execute(ctx, space, r); err != nil {
		return err
	}
	c.scratch[step.ID] = space
	if c.someOutputs {
		r.Writes = nil
	}
	if outcome.Differ, err = differing(ctx, space, step, r); err != nil || len(outcome.Differ) > 0 {
		outcome.Status = Different
		return err
	}
	if outcome.Status = Same; len(outcome.From) > 0 {
		return nil // a run on other inputs is no replication
	}
	if outcome.Replica, err = c.records.Reproduced(ctx, step); err != nil {
		c.Warn("the match of %s is not recorded: %v", step.ID, err)
	}
	return nil
}

func (c *check) layOut(ctx context.Context, space *workspace.Workspace, input steps.File, outcome *Outcome) error {
	content, err := c.records.Open(ctx, input)
	if errors.Is(err, ErrNoBytes) && input.Step != "" {
		if err := c.step(ctx, input.Step); err != nil {
			return err
		}
		if from := c.scratch[input.Step]; from != nil && strings.HasSuffix(input.Path, "/") {
			content, err = io.NopCloser(strings.NewReader("")), nil
		} else if from != nil {
			var now workspace.Sight
			if now, err = from.Look(ctx, input.Path); err != nil {
				return err
			} else if !now.Present {
				return fmt.Errorf("its input %s did not come out of the step before it", input.Path)
			}
			if now.Content.Digest != input.Digest {
				input.Digest, outcome.From = now.Content.Digest, append(outcome.From, input.Path)
			}
			content, err = os.Open(from.FileOf(input.Path))
		}
	}
	if errors.Is(err, ErrNoBytes) {
		return refuse("unstored", "it needs %s as it was in %s, and %v", input.Path, input.ID, err)
	} else if err != nil {
		return err
	}
	defer content.Close()
	if err = space.Put(input.Path, artifact.Checked(content, input.Digest), input.Executable); errors.Is(err, artifact.ErrCorrupt) {
		return fmt.Errorf("its input %s is not as it was in %s", input.Path, input.ID)
	}
	return err
}

func (c *check) execute(ctx context.Context, space *workspace.Workspace, r recipe.Recipe) error {
	streams, closeAll, err := redirect(space, r.Action, c.Streams)
	defer closeAll()
	if err != nil {
		return err
	}
	dir := space.FileOf(r.Folder)
	command := proc.Command{Args: r.Command, Dir: dir, Env: append(r.Environment(os.Environ()), "PWD="+dir), Stdout: streams.Out, Stderr: streams.Err}
	if streams.In != nil {
		command.Stdin = streams.In
	}
	ended, err := proc.Run(ctx, command)
	if err == nil && !ended.OK() {
		err = fmt.Errorf("the command %s; the scratch folder has only the recorded inputs, so it may lack one that was not declared", ended)
	}
	return err
}

// differing lists the outputs that are not as recorded, and those that the step did not have then.
func differing(ctx context.Context, space *workspace.Workspace, step steps.Step, r recipe.Recipe) (paths []string, err error) {
	known := map[string]bool{}
	for _, output := range step.Outputs {
		now, err := space.Look(ctx, output.Path)
		if err != nil {
			return nil, err
		}
		if known[output.Path] = true; !now.Present || now.Content.Digest != output.Digest {
			paths = append(paths, output.Path)
		}
	}
	for _, input := range step.Inputs {
		known[input.Path] = true
	}
	for _, pattern := range r.Writes {
		found, err := space.Expand(ctx, pattern)
		if err != nil {
			return nil, err
		}
		paths = append(paths, slices.DeleteFunc(found.Places, func(path string) bool { return known[path] })...)
	}
	return paths, nil
}
