package importers

import (
	"context"
	"fmt"
	"maps"

	"github.com/record/record/internal/importers/plan"
	"github.com/record/record/internal/ops/imports"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/ledger"
)

// One change is about this large, so that other writers get their turn during a long import.
const (
	changeEventBytes = 1 << 20
	changeFileBytes  = 16 << 20
)

// Apply adds what is new in a plan to a ledger, in as many changes as it takes. Beside an error it
// returns what was added before it. Applying the plan again then adds the rest.
func Apply(ctx context.Context, l *ledger.Ledger, p *plan.Plan, progress func(done, total int)) (ledger.Imported, error) {
	l = l.Once("") // origins make a retry safe, and one request id cannot cover several changes
	total := ledger.Imported{MissingParents: map[string]string{}}
	steps, err := newSteps(ctx, l, p)
	if err != nil {
		return total, err
	}
	for done := 0; done < len(steps); {
		req := request(p, steps[done:])
		added, err := l.Import(ctx, req)
		if err != nil && total.Events > 0 {
			err = fmt.Errorf("%w; %d events were imported before that, and importing again adds the rest", err, total.Events)
		}
		if err != nil {
			return total, err
		}
		accumulate(&total, added)
		done += len(req.Steps)
		progress(done, len(steps))
	}
	return total, nil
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
		if events += eventBytes(step); len(req.Steps) > 0 && (events > changeEventBytes || files > changeFileBytes) {
			break
		}
		req.Steps = append(req.Steps, convert(step, file))
	}
	return req
}

func convert(step plan.Step, file func(plan.Blob) int) ledger.ImportStep {
	out := ledger.ImportStep{Unless: ledger.ImportRef(step.Unless)}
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

func accumulate(total *ledger.Imported, more ledger.Imported) {
	total.Artifacts += more.Artifacts
	total.ParentLinks += more.ParentLinks
	total.Needs += more.Needs
	total.Claims += more.Claims
	total.FailedAttempts += more.FailedAttempts
	total.NeedsMade += more.NeedsMade
	total.ClaimsMade += more.ClaimsMade
	total.Events += more.Events
	maps.Copy(total.MissingParents, more.MissingParents)
}
