// Package actor holds the rules of who is known, who is present, and what an actor may do with its
// own claims when it has no token at hand.
package actor

import (
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// PresentFor is how long an actor counts as present after its last event.
const PresentFor = 5 * time.Minute

const namesInMessage = 20

var seen = state.NewList[rules.Time]("actor")

// NoteSeen runs for every event, so it writes without reading: a read would go to the index.
func NoteSeen(c *rules.Context) { seen.Put(c.State, state.Key(c.Actor), c.Now) }

// Seen is a sign of life from an actor with nothing else to record.
type Seen struct{}

// EventType implements rules.Body.
func (Seen) EventType() string { return "actor.seen" }

// Admit implements rules.Body.
func (Seen) Admit(*rules.Context) error { return nil }

// LastSeen returns the time of an actor's last event, if it has one.
func LastSeen(v *rules.View, name string) (rules.Time, bool) {
	return seen.Get(v.State, state.Key(name))
}

// All yields every actor by name, with the time of its last event.
func All(v *rules.View) iter.Seq2[string, rules.Time] {
	return func(yield func(string, rules.Time) bool) {
		for name, at := range seen.From(v.State, "", "") {
			if !yield(string(name), at) {
				return
			}
		}
	}
}

// CheckKnown refuses a name that has no event in the chain.
func CheckKnown(v *rules.View, name string) error {
	if _, known := LastSeen(v, name); known {
		return nil
	}
	var names []string
	for known := range All(v) {
		if len(names) == namesInMessage {
			names = append(names, "and more (record who)")
			break
		}
		names = append(names, known)
	}
	return &rules.Refusal{Class: rules.BadInput, Code: "unknown-actor", Message: fmt.Sprintf(
		"this ledger knows no actor %.200q; it knows %s. An actor becomes known by any write, or by record prime", name, strings.Join(names, ", "))}
}

// Resolve returns the known actor that a name stands for: itself, or else the only one that differs
// from it in letter case or by a leading "login/". Any other name comes back as it is.
func Resolve(v *rules.View, name string) string {
	name = strings.TrimSpace(name)
	if _, known := LastSeen(v, name); known {
		return name
	}
	var fits []string
	for known := range All(v) {
		if _, short, _ := strings.Cut(known, "/"); name != "" && (strings.EqualFold(known, name) || strings.EqualFold(short, name)) {
			fits = append(fits, known)
		}
	}
	if len(fits) == 1 {
		return fits[0]
	}
	return name
}
