// Package series keeps in order the needs and artifacts whose origins make them versions of one
// thing.
package series

import (
	"iter"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// Mark parts an origin into a series and a version. Versions sort as text.
const Mark = " version "

var newestFirst = state.NewList[string]("series")

// Apply notes a need or an artifact whose origin has a version.
func Apply(s *state.State, e *rules.Event) {
	switch b := e.Content.(type) {
	case work.NeedPosted:
		note(s, b.Origin, 'n', e.Seq)
	case work.ArtifactSubmitted:
		note(s, b.Origin, 'a', e.Seq)
	}
}

func note(s *state.State, origin string, letter byte, seq uint64) {
	if series, version, ok := keys(origin); ok {
		newestFirst.Put(s, series+version, state.MakeID(letter, seq))
	}
}

// Before yields the ids of the versions in an origin's series that do not sort after it, the last first.
func Before(v *rules.View, origin string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if series, version, ok := keys(origin); ok {
			for _, id := range newestFirst.From(v.State, series, version) {
				if !yield(id) {
					return
				}
			}
		}
	}
}

// AtOrBefore returns the id of the last version in an origin's series that does not sort after it.
func AtOrBefore(v *rules.View, origin string) (string, bool) {
	for id := range Before(v, origin) {
		return id, true
	}
	return "", false
}

func keys(origin string) (series, version state.Key, ok bool) {
	at := strings.LastIndex(origin, Mark)
	if at < 0 {
		return "", "", false
	}
	// Lists are read forwards only, so the version's bytes are inverted.
	inverted := []byte(origin[at+len(Mark):] + "\x00")
	for i := range inverted {
		inverted[i] = ^inverted[i]
	}
	return state.Long(origin[:at]), state.Key(inverted), true
}
