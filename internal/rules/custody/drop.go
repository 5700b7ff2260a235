package custody

import (
	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

var (
	drops = state.NewTable[uint64]("dropped") // the seq of the event
	// anyDrop spares most ledgers a lookup by digest for every artifact.
	anyDrop = state.NewTable[bool]("drops")
)

// DroppedAt returns the event that dropped the bytes with a digest, unless they were recorded again since.
func DroppedAt(v *rules.View, d artifact.Digest) (seq uint64, dropped bool) {
	if some, _ := anyDrop.Get(v.State, ""); !some {
		return 0, false
	}
	return drops.Get(v.State, state.Hash(d))
}

// Dropped reports whether the bytes with a digest are dropped.
func Dropped(v *rules.View, d artifact.Digest) bool {
	_, dropped := DroppedAt(v, d)
	return dropped
}

// Stored reports whether the ledger must have the bytes with a digest.
func Stored(v *rules.View, d artifact.Digest) bool {
	if _, redacted := RedactionOf(v, d); redacted || Dropped(v, d) {
		return false
	}
	for id := range work.WithDigest(v, d[:]) {
		if a, _ := work.GetArtifact(v, id); !a.Unstored {
			return true
		}
	}
	return Held(v, d)
}

// Held reports whether an event other than an artifact's names the bytes with a digest.
func Held(v *rules.View, d artifact.Digest) bool {
	held, _ := heldObjects.Get(v.State, state.Hash(d))
	return held
}

// ObjectsDropped lets some objects go, to free their room. Their records stay, and an event that names one
// of them again brings it back.
type ObjectsDropped struct {
	Digests []artifact.Digest `json:"digests"`
}

// EventType implements rules.Body.
func (ObjectsDropped) EventType() string { return "objects.dropped" }

// Admit implements rules.Body.
func (b ObjectsDropped) Admit(c *rules.Context) error {
	if len(b.Digests) == 0 {
		return rules.Invalid("a drop must list an object")
	}
	anyDrop.Put(c.State, "", true)
	for _, d := range b.Digests {
		if !Stored(&c.View, d) {
			return rules.Invalid("the ledger does not hold the bytes with the digest %.12s, so they cannot be dropped", d)
		}
		drops.Put(c.State, state.Hash(d), c.Seq)
	}
	return nil
}
