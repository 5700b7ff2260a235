package steps

import (
	"slices"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// MaxInputs is the most files that one step may read.
const MaxInputs = 1_000_000

// The types of the artifacts that a run records for itself.
const (
	CommandType = work.CommandType
	SourceType  = "source"
)

// A Place is the path at which a step read an artifact that has none of its own.
type Place = work.Place

// EndRunRequest hands in the outputs of a command, or its failure, as a step.
type EndRunRequest struct {
	results.SubmitRequest
	Command string   `json:"command"` // what run.begin gave
	Inputs  []string `json:"inputs,omitempty"`
	Places  []Place  `json:"places,omitempty"`
	Changed []string `json:"changed,omitempty"` // names of some inputs that changed while it ran
	// Undeclared says that no input was declared, so that the need's parent and the results that it waited for count too.
	Undeclared bool `json:"undeclared,omitzero"`
}

var EndRun = op.Def[EndRunRequest, results.Submission]{
	Name: "run.end", Summary: "Record what a command read, and its outputs or its failure.", Access: op.WriteAccess,
	Precheck: func(v *rules.View, req EndRunRequest) error { return results.Submit.Precheck(v, req.SubmitRequest) },
	Plan: func(w op.Writing, req EndRunRequest) error {
		if req.Command == "" || len(req.Parents) > 0 || len(req.Inputs) > MaxInputs {
			return rules.Invalid("a step must have a command, at most %d inputs, and no parents beside them", MaxInputs)
		}
		_, _, defaults, err := req.Resolve(&w.View)
		if err != nil {
			return err
		}
		if !req.Undeclared {
			defaults = nil
		}
		return results.PlanStep(w, req.SubmitRequest, &work.InputsListed{
			Inputs: records.CleanIDs(slices.Concat(defaults, req.Inputs)), Places: req.Places, Command: records.CleanID(req.Command), Changed: req.Changed,
		})
	},
	Reply: func(v *rules.View, req EndRunRequest, events []rules.Event) (results.Submission, error) {
		return results.Submit.Reply(v, req.SubmitRequest, events)
	},
	Refusal: results.Submit.Refusal,
}
