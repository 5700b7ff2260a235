package op

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/storage"
)

// A guardedPlace opens only the objects that a handle's key may read.
type guardedPlace struct {
	storage.Place
	handle *Handle
}

func (p guardedPlace) Open(ctx context.Context, d artifact.Digest) (io.ReadCloser, error) {
	h := p.handle.holder
	if err := p.handle.engine.Read(ctx, func(v *rules.View) error { return h.checkReads(h.viewOf(v), d) }); err != nil {
		return nil, err
	}
	return p.Place.Open(ctx, d)
}

// Open is the place's Open for use within a read, which cannot start another.
func (r Reading) Open(d artifact.Digest) (io.ReadCloser, error) {
	if h := r.Handle.holder; h != nil {
		if err := h.checkReads(r.View, d); err != nil {
			return nil, err
		}
	}
	return r.Handle.place.Open(r.Ctx, d)
}

// checkReads lets a key read bytes if it may read some record that stored them. v is the key's view.
func (k Key) checkReads(v *rules.View, d artifact.Digest) error {
	if k.Role == AdminAccess || v.Sight == nil && !custody.Private(v, d) {
		return nil
	}
	var private work.Artifact
	for id := range work.WithDigest(v, d[:]) {
		switch a, _ := work.GetArtifact(v, id); {
		case a.Unstored || v.Hides(id):
		case !a.Private || k.hasVoice(a.Author):
			return nil
		default:
			private = a
		}
	}
	if private.ID == "" {
		return fmt.Errorf("%w %s", artifact.ErrMissing, d)
	}
	return rules.Refuse("private", "the bytes of %s are private: only %s and admins may read them", private.ID, private.Voice())
}

// hasVoice also counts what was written with no key, under a name that the key may use.
func (k Key) hasVoice(a rules.Author) bool {
	return a.Voice() == rules.VoiceOf(k.Actor) || a.Vouched == "" && k.speaksFor(a.Actor)
}

// keepPrivate makes a request's files private, or refuses it if it would store them for all to read.
func keepPrivate(operation string, request any) error {
	switch r := request.(type) {
	case interface{ MakePrivate() }:
		r.MakePrivate()
	case fileCarrier:
		if slices.ContainsFunc(r.Uploads(), func(f File) bool { return f.Ref == nil }) {
			return rules.Refuse("private", "this work is private, and %s cannot keep files private; use submit, or unset RECORD_PRIVATE to let others read them", operation)
		}
	}
	return nil
}
