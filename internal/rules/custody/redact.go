// Package custody has the rules for keeping a ledger: erasing or dropping an artifact's bytes, and moving the
// ledger to another place.
package custody

import (
	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A Holder is an event, other than an artifact's, that names stored bytes. Audits, copies and
// redactions then cover those bytes too.
type Holder interface{ Objects() []artifact.Content }

// A Supplier is a Holder that brings the bytes of an artifact, and so is no reason of its own to keep them.
type Supplier interface{ OfArtifact() }

// Objects lists the stored bytes that an event names.
func Objects(body rules.Body) []artifact.Content {
	// This form is short enough to be inlined, so that an artifact's one object stays on the stack.
	return appendObjects(make([]artifact.Content, 0, 1), body)
}

func appendObjects(objects []artifact.Content, body rules.Body) []artifact.Content {
	switch body := body.(type) {
	case work.ArtifactSubmitted:
		if !body.Unstored {
			return append(objects, body.Content)
		}
	case Holder:
		return body.Objects()
	}
	return nil
}

// A Redaction says who erased some bytes, and why.
type Redaction struct {
	Seq    uint64
	Actor  string
	Time   rules.Time
	Reason string
}

var (
	redactions = state.NewTable[Redaction]("redacted")
	// anyRedaction spares most ledgers a lookup by digest for every artifact.
	anyRedaction = state.NewTable[bool]("redactions")
	heldObjects  = state.NewTable[bool]("held-object")
)

// RedactionOf returns the redaction of the bytes with a digest, if there is one.
func RedactionOf(v *rules.View, d artifact.Digest) (Redaction, bool) {
	if some, _ := anyRedaction.Get(v.State, ""); !some {
		return Redaction{}, false
	}
	return redactions.Get(v.State, state.Hash(d))
}

// CheckKept refuses bytes that were redacted.
func CheckKept(v *rules.View, d artifact.Digest) error {
	if r, redacted := RedactionOf(v, d); redacted {
		return rules.Refuse("redacted", "the bytes with the digest %.12s were redacted by %s at event %d (%.200s), and this ledger never holds them again", d, r.Actor, r.Seq, r.Reason)
	}
	return nil
}

// Named reports whether any event names the bytes with a digest.
func Named(v *rules.View, d artifact.Digest) bool {
	for range work.WithDigest(v, d[:]) {
		return true
	}
	return Held(v, d)
}

// KeepErased refuses an event that names redacted bytes. Dropped bytes that it names are stored again.
func KeepErased(c *rules.Context, body rules.Body) error {
	_, held := body.(Holder)
	_, supplied := body.(Supplier)
	for _, object := range Objects(body) {
		if err := CheckKept(&c.View, object.Digest); err != nil {
			return err
		}
		if Dropped(&c.View, object.Digest) {
			drops.Delete(c.State, state.Hash(object.Digest))
		}
		if held && !supplied {
			heldObjects.Put(c.State, state.Hash(object.Digest), true)
		}
	}
	return nil
}

// ArtifactRedacted erases the bytes with a digest, under every record that has them.
type ArtifactRedacted struct {
	Digest artifact.Digest `json:"digest"`
	Reason string          `json:"reason"`
}

// EventType implements rules.Body.
func (ArtifactRedacted) EventType() string { return "artifact.redacted" }

// Admit implements rules.Body.
func (b ArtifactRedacted) Admit(c *rules.Context) error {
	if rules.Blank(b.Reason) {
		return rules.Invalid("a redaction must give a reason")
	}
	if !Named(&c.View, b.Digest) {
		return rules.NotFound("artifact with the digest", b.Digest.String())
	}
	if err := CheckKept(&c.View, b.Digest); err != nil {
		return err
	}
	b.Recall(c)
	return nil
}

// Recall stores the redaction without judging it, as the reader of an excerpt does.
func (b ArtifactRedacted) Recall(c *rules.Context) {
	anyRedaction.Put(c.State, "", true)
	redactions.Put(c.State, state.Hash(b.Digest), Redaction{Seq: c.Seq, Actor: c.Actor, Time: c.Now, Reason: b.Reason})
}
