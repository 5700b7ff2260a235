package importers

import (
	"context"
	"fmt"

	"github.com/record/record/internal/importers/plan"
	"github.com/record/record/internal/ops/imports"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/ledger"
)

// Apply adds what is new in a source to a ledger, in as many changes as it takes. Beside an error it
// returns what was added before it. Applying the source again then adds the rest.
func Apply(ctx context.Context, l *ledger.Ledger, s *Source, progress func(done, total int)) (ledger.Imported, error) {
	l = l.Once("") // origins make a retry safe, and one request id cannot cover several changes
	total := ledger.Imported{MissingParents: map[string]string{}}
	sent := func(added ledger.Imported, done, all int) {
		total.Add(added)
		progress(done, all)
	}
	var err error
	switch {
	case s.events != nil:
		err = s.events.Send(ctx, (*op.Handle)(l), sent)
	case s.project != nil:
		err = s.project.Send(ctx, (*op.Handle)(l), sent)
	default:
		err = sendSteps(ctx, l, s.Plan, sent)
	}
	if err != nil && total.Events > 0 {
		err = fmt.Errorf("%w; %d events were imported before that, and importing again adds the rest", err, total.Events)
	}
	return total, err
}

func sendSteps(ctx context.Context, l *ledger.Ledger, p *plan.Plan, sent func(added ledger.Imported, done, total int)) error {
	steps, err := newSteps(ctx, l, p)
	if err != nil {
		return err
	}
	for done := 0; done < len(steps); {
		req := request(p, steps[done:])
		added, err := l.Import(ctx, req)
		if err != nil {
			return err
		}
		done += len(req.Steps)
		sent(added, done, len(steps))
	}
	return nil
}

// newSteps checks the whole plan against the ledger before any of it is written.
func newSteps(ctx context.Context, l *ledger.Ledger, p *plan.Plan) (steps []plan.Step, err error) {
	for rest := p.Steps; len(rest) > 0; {
		req := request(p, rest)
		positions, err := imports.NotImported.Call(ctx, (*op.Handle)(l), imports.ImportQuery{Steps: req.Steps})
		if err != nil {
			return nil, blame(ctx, l, rest, req.Steps, err)
		}
		for _, i := range positions {
			steps = append(steps, rest[i])
		}
		rest = rest[len(req.Steps):]
	}
	return steps, nil
}

// blame adds the line of the step that contradicts an earlier import.
func blame(ctx context.Context, l *ledger.Ledger, steps []plan.Step, sent []ledger.ImportStep, refusal error) error {
	for i := 0; i < len(sent) && ledger.Code(refusal) == "changed"; i++ {
		if _, err := imports.NotImported.Call(ctx, (*op.Handle)(l), imports.ImportQuery{Steps: sent[i : i+1]}); err != nil {
			return fmt.Errorf("%s: %w", steps[i].At, err)
		}
	}
	return refusal
}

// request takes as many of the first steps as make one change, and at least one.
func request(p *plan.Plan, steps []plan.Step) (req ledger.ImportRequest) {
	positions := map[plan.Blob]int{} // the outputs of a run share one event's bytes
	events, files := 0, int64(0)
	file := func(blob plan.Blob) int {
		if _, listed := positions[blob]; !listed {
			positions[blob] = len(req.Files)
			req.Files = append(req.Files, ledger.File{Reader: p.Open(blob)})
			files += blob.Size()
		}
		return positions[blob]
	}
	for _, step := range steps {
		if events += eventBytes(step); len(req.Steps) > 0 && (events > plan.ChangeEventBytes || files > plan.ChangeFileBytes) {
			break
		}
		req.Steps = append(req.Steps, convert(step, file))
	}
	return req
}

func convert(step plan.Step, file func(plan.Blob) int) ledger.ImportStep {
	out := ledger.ImportStep{}
	if n := step.Need; n != nil {
		out.Need = &ledger.ImportNeed{
			Origin: n.Origin, Kind: n.Kind, Subject: n.Subject, Attempts: n.Attempts, Parent: ledger.ImportRef(n.Parent), Attrs: n.Attrs,
		}
	}
	if t := step.Attempt; t != nil {
		out.Attempt = &ledger.ImportAttempt{Origin: t.Origin, Need: t.Need, Failed: t.Failed, Attrs: t.Attrs}
		for _, a := range t.Artifacts {
			result := ledger.ImportArtifact{Origin: a.Origin, File: file(a.Bytes), Name: a.Name, Type: a.Type, Attrs: a.Attrs}
			for _, parent := range a.Parents {
				result.Parents = append(result.Parents, ledger.ImportRef(parent))
			}
			out.Attempt.Artifacts = append(out.Attempt.Artifacts, result)
		}
	}
	return out
}
