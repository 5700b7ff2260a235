// Package released keeps the artifacts that releases have published.
package released

import (
	"iter"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/state"
)

var files = state.NewList[string]("released-file")

// Apply notes the files of a release.
func Apply(s *state.State, e *rules.Event) {
	if b, ok := e.Content.(publish.ReleasePublished); ok {
		for _, f := range b.Files {
			files.Put(s, state.ID(f.Artifact), f.Artifact)
		}
	}
}

// All yields their ids.
func All(v *rules.View) iter.Seq[string] { return files.Under(v.State, "") }
