package rerun

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/runner/capture"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/internal/workspace/recipe"
	"github.com/record/record/ledger"
)

// run runs one step, unless it turns out not to be needed.
func (r *rerun) run(ctx context.Context, j *job) error {
	r.turn.RLock()
	s, err := r.prepare(ctx, j)
	if err == nil && s != nil && s.touchesOthers() {
		r.turn.RUnlock()
		r.turn.Lock()
		defer r.turn.Unlock()
		s, err = r.prepare(ctx, j)
	} else {
		defer r.turn.RUnlock()
	}
	if err == nil && s != nil {
		j.outcome.warnOfWithheld(r.Warn)
	}
	switch {
	case err != nil:
		return err
	case s == nil:
		j.outcome.Status = Unneeded
		return nil
	case r.DryRun:
		j.outcome.Status = WouldRun
		return nil
	}
	r.mu.Lock()
	j.outcome.Status = Running
	r.Report(j.outcome)
	ranBefore := r.ran
	r.mu.Unlock()

	var result capture.Result
	if err = s.set(ctx); err == nil {
		result, err = r.capture(ctx, j, s)
	}
	if err == nil && result.Failure != "" {
		err = errors.New(result.Failure)
	}
	// The workspace is put right even after an interrupt.
	if undone := s.strike(context.WithoutCancel(ctx), err == nil); err != nil || undone != nil {
		return errors.Join(err, undone)
	}
	r.note(j, result, ranBefore)
	return nil
}

// prepare works out what a step needs, and changes nothing. It returns nil if the step need not run.
func (r *rerun) prepare(ctx context.Context, j *job) (*stage, error) {
	survey := pipeline.New(r.ledger, r.Space)
	changes, err := survey.Changes(ctx, j.ID)
	if err != nil {
		return nil, err
	}
	s := &stage{rerun: r, job: j, survey: survey, wanted: map[string]steps.File{}}
	needed := len(changes) > 0 || r.DryRun
	r.mu.Lock()
	for _, input := range j.Inputs {
		if successor, remade := r.remade[steps.Held{Path: input.Path, Digest: input.Digest}]; remade {
			s.wanted[input.Path], needed = successor, needed || successor.Digest != input.Digest
		}
	}
	repeated := r.inRound[j.recipe.Key()] && !s.worksInPlace()
	r.mu.Unlock()
	if !needed || repeated {
		return nil, nil
	}
	if err := repeatable(j.Step, j.recipe, j.unknown); err != nil {
		return nil, err
	}
	if j.Mission != "" {
		return nil, refuse("gated", "it made a result of the mission %s, whose gate a new run would not pass through", j.Mission)
	}
	if !r.Yes {
		if err := trusted(j.Step, j.recipe, r.ledger.Actor()); err != nil {
			return nil, err
		}
	}
	if there := j.recipe.Workspace; there != r.Space.Top && j.recipe.Mentions(there) {
		return nil, refuse("absolute-path", "it names the workspace %s by its absolute path, so it would not work on this one", there)
	}
	return s, cmp.Or(s.planInputs(ctx), s.planOutputs(ctx))
}

func (r *rerun) capture(ctx context.Context, j *job, s *stage) (capture.Result, error) {
	streams, closeAll, err := redirect(r.Space, j.recipe.Action, r.Streams)
	defer closeAll()
	if err != nil {
		return capture.Result{}, err
	}
	return capture.Run(ctx, (*ledger.Ledger)(r.ledger), capture.Request{
		Action: j.recipe.Action, Space: r.Space.In(r.Space.FileOf(j.recipe.Folder)), Subject: j.recipe.Subject,
		Replay: true, InCompany: r.Jobs > 1, Streams: streams, Warn: r.Warn,
		BeforeWrite: func(path string) { s.protect(ctx, path) },
	})
}

// redirect opens the files that a step had as its stdin and its stdout.
func redirect(space *workspace.Workspace, a recipe.Action, streams capture.Streams) (_ capture.Streams, closeAll func(), err error) {
	var in, out, diagnostics *os.File
	if a.Stdin != "" {
		in, err = os.Open(space.FileOf(a.Stdin))
	}
	if a.Stdout != "" && err == nil {
		out, err = os.OpenFile(space.FileOf(a.Stdout), os.O_WRONLY|os.O_CREATE|map[bool]int{true: os.O_APPEND, false: os.O_TRUNC}[a.Append], 0o666)
	}
	if a.Stderr != "" && a.Stderr == a.Stdout {
		streams.Err = out
	} else if a.Stderr != "" && err == nil {
		diagnostics, err = os.Create(space.FileOf(a.Stderr))
	}
	streams = capture.Streams{In: in, Out: cmp.Or(out, streams.Out), Err: cmp.Or(diagnostics, streams.Err)}
	return streams, func() { _, _, _ = in.Close(), out.Close(), diagnostics.Close() }, err
}

// note remembers what took the place of a step's outputs.
func (r *rerun) note(j *job, result capture.Result, ranBefore int) {
	made := map[string]steps.File{}
	had := map[string]bool{}
	for _, old := range j.Outputs {
		had[old.Path] = true
	}
	j.outcome.Paths = nil
	for _, a := range result.Artifacts {
		if made[a.Path] = (steps.File{ID: a.ID, Path: a.Path, Digest: a.Digest}); a.Path == "" {
			continue
		}
		if j.outcome.Paths = append(j.outcome.Paths, a.Path); !had[a.Path] {
			j.outcome.Differ = append(j.outcome.Differ, a.Path)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, old := range j.Outputs {
		if old.Path != "" {
			if r.remade[steps.Held{Path: old.Path, Digest: old.Digest}] = made[old.Path]; made[old.Path].Digest != old.Digest {
				j.outcome.Differ = append(j.outcome.Differ, old.Path)
			}
		}
	}
	r.ran, r.began[j.recipe.Key()], r.inRound[j.recipe.Key()] = r.ran+1, ranBefore+1, true
	j.outcome.Status, j.outcome.NewStep = Ran, result.Step
}
