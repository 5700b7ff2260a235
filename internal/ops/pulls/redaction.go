package pulls

import (
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/pulled"
	"github.com/record/record/internal/rules/work"
)

// A PulledRedaction is another ledger's redaction, and the work here that it concerns.
type PulledRedaction struct {
	pulled.First
	Artifacts []string `json:"artifacts,omitempty"`
	Outputs   []string `json:"outputs,omitempty"` // of the steps whose command it erased
}

// A Notice is something that the source says of an artifact here.
type Notice struct {
	ID     string `json:"id"`
	Path   string `json:"path,omitzero"`
	Reason string `json:"reason"`
}

// concerns returns the artifacts that are not redacted here too, and for each whether it was pulled.
func (p PulledRedaction) concerns(v *rules.View) (all []work.Artifact, isPulled map[string]bool) {
	isPulled = map[string]bool{}
	add := func(a work.Artifact, fromAfar bool) {
		_, seen := isPulled[a.ID]
		if _, redacted := custody.RedactionOf(v, a.Digest); a.ID != "" && !seen && !redacted {
			all, isPulled[a.ID] = append(all, a), fromAfar
		}
	}
	for _, ref := range p.Artifacts {
		a, _ := work.GetArtifact(v, idOf(v, ref))
		add(a, a.Pulled())
	}
	for _, ref := range p.Outputs {
		output, _ := work.GetArtifact(v, idOf(v, ref))
		list, _ := work.GetList(v, output.Inputs)
		command, _ := work.GetArtifact(v, list.Command)
		add(command, output.Pulled())
	}
	return all, isPulled
}

// redaction passes over the ledger's own work, which another's redaction of its copy must not hold back.
func (r recorder) redaction(p PulledRedaction) error {
	artifacts, isPulled := p.concerns(&r.View)
	return each(artifacts, func(a work.Artifact) error {
		if !isPulled[a.ID] || pulled.Barred(&r.View, a.Digest) {
			return nil
		}
		return r.Emit(pulled.Redaction{Artifact: a.ID, First: p.First})
	})
}

func redactionNotices(v *rules.View, redactions []PulledRedaction) (notices []Notice) {
	told := map[string]bool{}
	for _, p := range redactions {
		first, _ := p.Line.Read()
		redacted, _ := first.Content.(custody.ArtifactRedacted)
		artifacts, _ := p.concerns(v)
		for _, a := range artifacts {
			if !told[a.ID] {
				told[a.ID], notices = true, append(notices, Notice{a.ID, a.Path, redacted.Reason})
			}
		}
	}
	return notices
}
