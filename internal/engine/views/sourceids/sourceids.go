// Package sourceids finds imported work by the ids that its own tool gave it, and by those of the
// parents that it waits for.
package sourceids

import (
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

var (
	artifacts = state.NewList[string]("source-id") // tool and id, artifact
	awaited   = state.NewList[string]("awaited")   // tool and id, child
)

func key(source, id string) state.Key { return state.Long(source + "\x00" + id) }

// Apply notes an imported need or artifact, or the parent of a run.
func Apply(s *state.State, e *rules.Event) {
	await := func(child, source string, parents ...string) {
		for _, parent := range parents {
			awaited.Put(s, key(source, parent)+state.ID(child), child)
		}
	}
	switch b := e.Content.(type) {
	case work.NeedPosted:
		if b.Imported() {
			await(state.MakeID('n', e.Seq), b.Attrs[work.AttrSource], b.MissingParents()...)
		}
	case work.ArtifactSubmitted:
		// Datasets have a view of their own.
		if source := b.Attrs[work.AttrSource]; b.Imported() && source != work.OpenLineage && b.Attrs[work.AttrSourceID] != "" {
			id := state.MakeID('a', e.Seq)
			artifacts.Put(s, key(source, b.Attrs[work.AttrSourceID])+state.ID(id), id)
			await(id, source, b.MissingParents()...)
		}
	case foreign.RunReported:
		if n, _ := work.Needs.Get(s, state.ID(b.Need)); b.Parent != "" && n.Parent == "" {
			await(n.ID, work.OpenLineage, b.Parent)
		}
	}
}

// Artifacts lists those that have an id in their tool, oldest first.
func Artifacts(v *rules.View, source, id string) []string {
	return slices.Collect(artifacts.Under(v.State, key(source, id)))
}

// Awaiting lists the needs and artifacts that lacked a parent with that id when they were imported.
func Awaiting(v *rules.View, source, id string) []string {
	return slices.Collect(awaited.Under(v.State, key(source, id)))
}
