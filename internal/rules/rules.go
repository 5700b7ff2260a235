// Package rules decides which events a ledger admits. The same code runs when an event is written
// and whenever the chain is replayed. It does no I/O and reads no clock.
//
// Each subject is a package below this one, and package rulebook puts them together.
package rules

import (
	"github.com/record/record/chain"
	"github.com/record/record/internal/rules/state"
)

// A View is the state at one moment.
type View struct {
	*state.State
	Now Time
	// Sight is set for a reader who may see only part of the ledger. A rule's view never has one.
	Sight func(id string) bool
}

// Hides reports whether the reader must be answered as if an id named nothing.
func (v *View) Hides(id string) bool { return v.Sight != nil && !v.Sight(id) }

// Format returns the format in force, which is 0 before the first event.
func (v *View) Format() int {
	settings, _ := settingsRow.Peek(v.State, "")
	return settings.Format
}

// A Context is the view of a rule: Now is the time of the event being judged.
type Context struct {
	View
	Author
	Signer chain.Signer // empty until the ledger is signed
	Seq    uint64
	Book   *Book

	next  string
	newID string
}

// NewID returns the id of the thing that this event makes.
func (c *Context) NewID(letter byte) string {
	if c.newID == "" || c.newID[0] != letter || state.Seq(c.newID) != c.Seq {
		c.newID = state.MakeID(letter, c.Seq)
	}
	return c.newID
}

// Expect demands that the change go on with an event of next's type.
func (c *Context) Expect(next Body) { c.next = next.EventType() }

// A Body is an event's content, and the rule for it.
type Body interface {
	EventType() string
	// Admit refuses the event, or applies it to the state. Changes made before a refusal are undone.
	Admit(c *Context) error
}

// A Book is all the subjects together. Its steps let a subject act on the events of one that it imports.
type Book struct {
	Types map[string]EventType
	// Before and After run on either side of an event's own rule.
	Before, After func(*Context, Body) error
	// ClaimEnded runs once for each claim, however it ends.
	ClaimEnded func(c *Context, claim string)
	// MissionNeedChanged runs when a mission's need is posted or changes its status. It changes no need.
	MissionNeedChanged func(c *Context, need, oldStatus string)
}
