package records

import (
	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/work"
)

// isPublic reports whether some bytes were stored for all to read. A record that v hides does not count,
// or a worker could test guesses against it.
func isPublic(v *rules.View, d artifact.Digest) bool {
	for id := range work.WithDigest(v, d[:]) {
		if a, _ := work.GetArtifact(v, id); !a.Unstored && !a.Private && !v.Hides(id) {
			return true
		}
	}
	return v.Sight == nil && custody.Held(v, d)
}

// OwnPrivate returns the artifact by which the writer's voice keeps some bytes private, or "".
func OwnPrivate(w op.Writing, c artifact.Content) string {
	if c.Size == 0 || w.Sight == nil && !custody.Private(&w.View, c.Digest) || isPublic(&w.View, c.Digest) {
		return ""
	}
	for id := range work.WithDigest(&w.View, c.Digest[:]) {
		if a, _ := work.GetArtifact(&w.View, id); !a.Unstored && a.Voice() == w.Voice() && !w.Hides(id) {
			return id
		}
	}
	return ""
}
