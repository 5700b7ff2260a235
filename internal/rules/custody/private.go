package custody

import (
	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// anyPrivate spares most ledgers a lookup by digest for every download.
var anyPrivate = state.NewTable[bool]("private")

// NotePrivate runs for every artifact.
func NotePrivate(c *rules.Context, b work.ArtifactSubmitted) error {
	if b.Private {
		anyPrivate.Put(c.State, "", true)
	}
	return nil
}

// Private reports whether the bytes with a digest were only ever stored in private. A record by reference
// counts for nothing, since anyone can name a digest.
func Private(v *rules.View, d artifact.Digest) (private bool) {
	if some, _ := anyPrivate.Get(v.State, ""); !some {
		return false
	}
	for id := range work.WithDigest(v, d[:]) {
		a, _ := work.GetArtifact(v, id)
		if !a.Unstored && !a.Private {
			return false
		}
		private = private || !a.Unstored
	}
	return private && !Held(v, d)
}
