package op

import (
	"slices"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/storage"
)

// givenKinds has, for an operation that records what is handed to some work, the kind of need that it does so under.
var givenKinds = map[string]string{"need.post": "input", "run.sources": "source"}

// A guard holds each event of one write against the limits of its key, so no operation can get round them.
type guard struct {
	key       Key
	operation string
	brought   map[artifact.Digest]bool // the bytes that came with the request
	grows     bool                     // it has an event that needs room
}

func newGuard(h *keyHolder, operation string, staged []storage.Staged) *guard {
	if h == nil {
		return nil
	}
	g := &guard{key: h.Key, operation: operation, brought: map[artifact.Digest]bool{}}
	for _, object := range staged {
		if _, named := object.(reference); !named {
			g.brought[object.Content().Digest] = true
		}
	}
	return g
}

// Emit adds an event, if the write's key and then the rules allow it.
func (w Writing) Emit(body rules.Body) error {
	if w.guard != nil {
		if err := w.guard.check(w, body); err != nil {
			return err
		}
	}
	return w.Change.Emit(body)
}

func (g *guard) check(w Writing, body rules.Body) error {
	g.grows = g.grows || needsRoom(body)
	if err := g.checkObjects(&w.View, body); err != nil || !g.key.narrowed() {
		return err
	}
	var need string
	switch b := body.(type) {
	case work.NeedPosted:
		return g.checkNeed(w, b)
	case work.NeedReopened:
		need = b.Need
	case work.ClaimGranted:
		need = b.Need
	case work.ArtifactSubmitted:
		need = b.Need
	case foreign.RunReported:
		need = b.Need
	case actor.ClaimResumed:
		k, _ := work.GetClaim(&w.View, b.Claim)
		need = k.Need
	}
	if n, err := work.GetNeed(&w.View, need); err == nil {
		return g.checkNeed(w, n.NeedPosted)
	}
	return nil
}

func (g *guard) checkNeed(w Writing, n work.NeedPosted) error {
	if g.key.Covers(n) {
		return nil
	}
	if kind := givenKinds[g.operation]; n.Implicit && n.Kind == kind {
		// A payload is followed by its need, which is checked in its turn. Sources are for a run under a claim.
		if kind == "input" {
			return nil
		}
		for range actor.Claims(&w.View, w.Actor) {
			return nil
		}
	}
	return g.key.Outside()
}

// checkObjects keeps an event from counting on stored bytes that its writer could not read. Its own record
// of them would let it.
func (g *guard) checkObjects(v *rules.View, body rules.Body) error {
	if b, ok := body.(work.ArtifactSubmitted); ok && v.Sight != nil && (b.Unstored || b.Path != "") {
		// The one would take on the marks of hidden bytes, and the other become a version of a hidden file.
		return rules.Refuse("forbidden", "a worker's key cannot record a file by its digests alone, or at a path; send its name and its bytes")
	}
	for _, object := range custody.Objects(body) {
		d := object.Digest
		if g.brought[d] {
			continue
		}
		if err := g.key.checkReads(v, d); err != nil {
			return err
		}
		if custody.CheckKept(v, d) == nil && !custody.Stored(v, d) {
			return rules.Refuse("unstored", "the ledger does not hold the bytes with the digest %.12s; record them first", d)
		}
	}
	return nil
}

func (k Key) narrowed() bool { return len(k.Kinds) > 0 || k.Mission != "" }

// Covers reports whether the key's kinds and mission allow a need.
func (k Key) Covers(n work.NeedPosted) bool {
	return (k.Mission == "" || k.Mission == n.Mission) && (len(k.Kinds) == 0 || slices.ContainsFunc(k.Kinds, work.Need{NeedPosted: n}.HasKind))
}

// Outside refuses work that the key does not cover.
func (k Key) Outside() error {
	which := "needs"
	if len(k.Kinds) > 0 {
		which += " of the kind " + strings.Join(k.Kinds, " or ")
	}
	if k.Mission != "" {
		which += " in the mission " + k.Mission + ", which a new need joins by the token of a claim there"
	}
	return rules.Refuse("forbidden", "the key %s of %s may claim and post only %s", k.ID, k.Actor, which)
}
