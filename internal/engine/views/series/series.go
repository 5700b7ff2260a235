// Package series keeps in order the needs and artifacts whose origins make them versions of one
// thing. It refuses nothing.
package series

import (
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// Mark parts an origin into a series and a version. Versions sort as text.
const Mark = " version "

var newestFirst = state.NewList[string]("series")

func init() {
	rules.After(func(c *rules.Context, b work.NeedPosted) error { return note(c, b.Origin, 'n') })
	rules.After(func(c *rules.Context, b work.ArtifactSubmitted) error { return note(c, b.Origin, 'a') })
}

func note(c *rules.Context, origin string, letter byte) error {
	if series, version, ok := keys(origin); ok {
		newestFirst.Put(c.State, series+version, c.NewID(letter))
	}
	return nil
}

// AtOrBefore returns the id of the last version in an origin's series that does not sort after it.
func AtOrBefore(v *rules.View, origin string) (string, bool) {
	if series, version, ok := keys(origin); ok {
		for _, id := range newestFirst.From(v.State, series, version) {
			return id, true
		}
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
