package steps

import (
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// ReproducesAttr is the attribute in which a replication names the step that was run again.
const ReproducesAttr = "reproduces"

// ReproduceRequest says that a step was run again, and what came out.
type ReproduceRequest struct {
	Step    string            `json:"step"`
	Digests []artifact.Digest `json:"digests"` // of each of its outputs, in their order
}

var Reproduce = op.Def[ReproduceRequest, results.Submission]{
	Name: "run.reproduce", Summary: "Record that a step gave the same bytes again, as a replication of its result.", Access: op.WriteAccess,
	Plan: planReproduce,
	Reply: func(v *rules.View, _ ReproduceRequest, events []rules.Event) (results.Submission, error) {
		return results.Submit.Reply(v, results.SubmitRequest{}, events)
	},
}

func planReproduce(w op.Writing, req ReproduceRequest) error {
	step, err := stepView(&w.View, StepRequest{ID: req.Step})
	if err != nil {
		return err
	}
	if len(step.Outputs) == 0 || !slices.EqualFunc(step.Outputs, req.Digests, func(f File, d artifact.Digest) bool { return f.Digest == d }) {
		return rules.Invalid("those are not the digests of the outputs of %s", step.ID)
	}
	// Anything else would come to stand as a rival result, or spend a mission's budget.
	n, _ := work.GetNeed(&w.View, step.Need)
	if first, _ := work.GetArtifact(&w.View, step.Outputs[0].ID); n.Mission != "" || !first.Stands() || first.Part > 1 {
		return rules.Refuse("not-a-result", "only a standing result outside any mission can be replicated, and the outputs of %s are not one", step.ID)
	}
	submit := results.SubmitRequest{Need: n.ID, Token: op.RandomToken(), Attrs: map[string]string{ReproducesAttr: step.ID}}
	if err := w.Emit(work.ClaimGranted{Need: n.ID, TokenHash: op.HashToken(submit.Token), Expires: w.Now.Add(op.DefaultLease), Contest: true}); err != nil {
		return err
	}
	for _, output := range step.Outputs {
		a, _ := work.GetArtifact(&w.View, output.ID)
		submit.Type, submit.Files = a.Type, append(submit.Files, op.File{Name: a.Name, Ref: &a.Content, From: a.ID})
		w.Staged = append(w.Staged, op.Reference(a.Content))
	}
	return results.PlanSubmit(w, submit)
}
