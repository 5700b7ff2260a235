// Package rules decides which events a ledger admits. The same code runs when an event is written
// and whenever the chain is replayed. It does no I/O and reads no clock.
//
// Each subject is a package below this one, which defines its event types with [Define].
package rules

import (
	"github.com/record/record/internal/rules/state"
)

// A View is the state at one moment.
type View struct {
	*state.State
	Now Time
}

// A Context is the view of a rule: Now is the time of the event being judged.
type Context struct {
	View
	Seq   uint64
	Actor string

	next string
}

// NewID returns the id of the thing that this event makes.
func (c *Context) NewID(letter byte) string { return state.MakeID(letter, c.Seq) }

// Expect demands that the change go on with an event of next's type.
func (c *Context) Expect(next Body) { c.next = next.EventType() }

// A Body is an event's content, and the rule for it.
type Body interface {
	EventType() string
	// Admit refuses the event, or applies it to the state. Changes made before a refusal are undone.
	Admit(c *Context) error
}

type rule func(*Context, Body) error

var (
	decoders = map[string]func([]byte) (Body, error){}
	guards   []rule
	afters   = map[string][]rule{}
)

// Define adds an event type. Call it, Guard and After from init.
func Define[B Body]() {
	var zero B
	if decoders[zero.EventType()] != nil {
		panic("rules: two event types are named " + zero.EventType())
	}
	decoders[zero.EventType()] = decodeBody[B]
}

// Guard adds a rule that sees every event before its own rule does.
func Guard(admit func(*Context, Body) error) { guards = append(guards, admit) }

// After adds a rule that sees another subject's event once that subject has admitted it.
func After[B Body](admit func(*Context, B) error) {
	var zero B
	afters[zero.EventType()] = append(afters[zero.EventType()], func(c *Context, b Body) error { return admit(c, b.(B)) })
}
