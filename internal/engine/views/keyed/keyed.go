// Package keyed keeps what was written with the keys of each name: how much it stored, and what it was given to see.
package keyed

import (
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A Tie is a set of ways in which a name has to do with a need or an artifact.
type Tie uint8

// The ties.
const (
	Posted  Tie = 1 << iota
	Claimed     // ever
	Input       // the artifact, or the need's results, came with a need that it claimed
)

var (
	stored = state.NewTable[int64]("keystored")
	ties   = state.NewTable[Tie]("keytie") // name, id
)

// Apply notes an event that came with a key.
func Apply(s *state.State, e *rules.Event) {
	if e.Voice == "" {
		return
	}
	size := StoredBy(s, e.Voice) + int64(len(e.Body))
	for _, object := range custody.Objects(e.Content) {
		size += object.Size
	}
	stored.Put(s, state.Text(e.Voice), size)

	switch b := e.Content.(type) {
	case work.NeedPosted:
		if !b.Implicit {
			ties.Put(s, state.Text(e.Voice)+state.IDAt('n', e.Seq), Posted)
		}
	case work.ClaimGranted:
		if n, _ := work.Needs.Get(s, state.ID(b.Need)); !n.Implicit {
			noteClaim(s, e.Voice, n)
		}
	}
}

func noteClaim(s *state.State, name string, n work.Need) {
	own := tie(s, name, n.ID, Claimed)&Posted != 0
	for _, ids := range [][]string{n.Payload, n.After, {n.Parent}} {
		for _, id := range ids {
			// Or anyone could read a need's results by posting another after it.
			if id != "" && (!own || strings.HasPrefix(id, "a")) {
				tie(s, name, id, Input)
			}
		}
	}
}

func tie(s *state.State, name, id string, more Tie) Tie {
	all := TieOf(s, name, id) | more
	ties.Put(s, state.Text(name)+state.ID(id), all)
	return all
}

// TieOf returns what a name has to do with an id.
func TieOf(s *state.State, name, id string) Tie {
	t, _ := ties.Get(s, state.Text(name)+state.ID(id))
	return t
}

// StoredBy returns the bytes of a name's events and of the objects that they name. Equal objects count each
// time, so the sum does not tell whether the ledger had them before.
func StoredBy(s *state.State, name string) int64 {
	size, _ := stored.Get(s, state.Text(name))
	return size
}
