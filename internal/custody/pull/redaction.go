package pull

import (
	"maps"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/pulls"
	"github.com/record/record/internal/rules/pulled"
	"github.com/record/record/internal/rules/work"
)

// A redaction is one that the source made or has heard of, and the work there that it concerns.
type redaction struct {
	first     pulled.First
	artifacts []string
	outputs   []string // of the steps whose command it erased
}

func (s *source) addRedaction(d artifact.Digest, first pulled.First) {
	if s.erased[d] == nil {
		s.erased[d] = &redaction{first: first}
		s.redactions = append(s.redactions, s.erased[d])
	}
}

// spreadRedactions finds the work that each redaction concerns, and returns all of it.
func (s *source) spreadRedactions() []string {
	if len(s.redactions) == 0 {
		return nil
	}
	all := map[string]bool{}
	for a := range work.Artifacts.Under(s.State, "") {
		if r := s.erased[a.Digest]; r != nil {
			r.artifacts, all[a.ID] = append(r.artifacts, a.ID), true
		}
		list, _ := work.GetList(s.View, a.Inputs)
		if command, err := work.GetArtifact(s.View, list.Command); err == nil && s.erased[command.Digest] != nil {
			r := s.erased[command.Digest]
			r.outputs, all[a.ID] = append(r.outputs, a.ID), true
		}
	}
	return slices.Collect(maps.Keys(all))
}

// travellingRedactions returns those that concern work which is here or is coming.
func (p *pulling) travellingRedactions(coming map[string]bool) (all []pulls.PulledRedaction) {
	here := func(ids []string) []string {
		return p.refs(slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !coming[id] && p.here[id].ID == "" }))
	}
	for _, r := range p.redactions {
		if travelling := (pulls.PulledRedaction{First: r.first, Artifacts: here(r.artifacts), Outputs: here(r.outputs)}); len(travelling.Artifacts)+len(travelling.Outputs) > 0 {
			all = append(all, travelling)
		}
	}
	return all
}
