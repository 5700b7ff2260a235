package imports

import (
	"fmt"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// CommandRequest brings in a command that another tool ran, as a step. It adds nothing if the ledger holds its origin.
type CommandRequest struct {
	Origin  string            `json:"origin"`
	Subject string            `json:"subject"`
	Attrs   map[string]string `json:"attrs,omitempty"`
	Inputs  []string          `json:"inputs,omitempty"`
	Changed []string          `json:"changed,omitempty"` // inputs that are known only to have had other bytes than now
	Files   []op.File         `json:"files"`             // the command object, and then the outputs
	Digests []artifact.Digest `json:"digests,omitempty"` // if given, what each output held when it was looked at
}

func (req CommandRequest) Uploads() []op.File { return req.Files }

var ImportCommand = op.Def[CommandRequest, Imported]{
	Name: "import.step", Summary: "Record a command that another tool ran, with its inputs and outputs.", Access: op.WriteAccess,
	Plan: planStep,
	Reply: func(v *rules.View, _ CommandRequest, events []rules.Event) (Imported, error) {
		return countImported(v, events), nil
	},
}

func planStep(w op.Writing, req CommandRequest) error {
	if req.Origin == "" || len(req.Files) < 2 || req.Files[0].Ref != nil || len(req.Digests) != 0 && len(req.Digests) != len(req.Files)-1 {
		return rules.Invalid("an imported step must have an origin, a stored command, outputs, and a digest for each or for none")
	}
	if _, held := work.ByOrigin(&w.View, req.Origin); held {
		return nil
	}
	bodies := make([]work.ArtifactSubmitted, len(req.Files))
	for i, f := range req.Files {
		b := &bodies[i]
		b.Content, b.Name, b.Status = w.Staged[i].Content(), f.Name, work.Accepted
		b.Placement = work.Placement{Path: f.At, Executable: f.Executable, Unstored: f.Ref != nil}
		b.Provenance = work.Provenance{Origin: fmt.Sprint(req.Origin, ":", i), Attrs: req.Attrs}
		if i > 0 && len(req.Digests) > 0 && b.Digest != req.Digests[i-1] {
			return rules.Invalid("%.200q changed while it was imported; import again", f.Name)
		}
		if !b.Unstored {
			w.Store(w.Staged[i])
		}
	}
	command, outputs := bodies[0], bodies[1:]
	claim := work.ClaimGranted{Need: w.NextID('n'), Provenance: work.Provenance{Origin: req.Origin + ":claim", Attrs: req.Attrs}}
	err := w.Emit(work.NeedPosted{
		Kind: "run", Subject: req.Subject, Urgency: op.DefaultUrgency, Attempts: 1, Implicit: true,
		Provenance: work.Provenance{Origin: req.Origin, Attrs: req.Attrs},
	})
	if err == nil {
		err = grant(w, claim, outputs)
	}
	if err != nil {
		return err
	}
	command.Need, command.Claim, command.TokenHash = outputs[0].Need, outputs[0].Claim, outputs[0].TokenHash
	command.Type, command.Status, command.Mode, command.Placement = steps.CommandType, work.Partial, work.Partial, work.Placement{}
	list := work.InputsListed{Inputs: records.CleanIDs(req.Inputs), Command: w.NextID('a'), Changed: req.Changed}
	if err := w.Emit(command); err != nil {
		return err
	}
	return results.EmitStep(w, outputs, list)
}

// ImportedSources is an artifact for each file, and what had to be added for that.
type ImportedSources struct {
	IDs []string `json:"ids"`
	Imported
}

var ImportSources = op.Def[steps.SourcesRequest, ImportedSources]{
	Name: "import.sources", Summary: "Record the new inputs of an imported command, and count what that adds.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req steps.SourcesRequest) error { return steps.RecordSources.Plan(w, req) },
	Reply: func(v *rules.View, req steps.SourcesRequest, events []rules.Event) (ImportedSources, error) {
		ids, err := steps.RecordSources.Reply(v, req, events)
		added := countImported(v, events)
		added.NeedsMade, added.ClaimsMade, added.Needs, added.Claims = added.Needs, added.Claims, 0, 0
		return ImportedSources{ids, added}, err
	},
}
