package work

import (
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// MaxAttempts bounds a need's allowance of failed attempts.
const MaxAttempts = 1_000_000

// NeedPosted makes a need.
type NeedPosted struct {
	Kind     string   `json:"kind"`
	Subject  string   `json:"subject"`
	Urgency  int      `json:"urgency"`
	Attempts int      `json:"attempts"`
	Parent   string   `json:"parent,omitzero"` // the need or artifact that exposed it
	After    []string `json:"after,omitempty"`
	Owner    string   `json:"owner,omitzero"` // the only actor who may claim it
	Mission  string   `json:"mission,omitzero"`
	Under    *Proof   `json:"under,omitzero"` // the claim by which it joins a mission that has started
	// Implicit marks a need that finished work makes for itself, and that nobody else is meant to claim.
	Implicit bool `json:"implicit,omitzero" since:"2"`
	// Payload is the artifacts that its claimant is to work on.
	Payload []string `json:"payload,omitempty" since:"2"`
	Schedule
	Provenance
}

// A Proof shows that an event's writer holds a claim.
type Proof struct {
	Claim     string          `json:"claim"`
	TokenHash artifact.Digest `json:"token_hash"`
}

// EventType implements rules.Body.
func (NeedPosted) EventType() string { return "need.posted" }

// Admit implements rules.Body.
func (b NeedPosted) Admit(c *rules.Context) error {
	if err := b.check(); err != nil {
		return err
	}
	n := Need{NeedPosted: b, ID: c.NewID('n'), Actor: c.Actor, Posted: c.Now, Status: Open, ParkAt: b.Attempts}
	if b.Parent != "" {
		above, err := needOf(c, b.Parent)
		if err != nil {
			return err
		}
		n.Depth = above.Depth + 1
		link(c, b.Parent, Exposes, n.ID)
	}
	for _, id := range b.After {
		earlier, err := GetNeed(&c.View, id)
		if err != nil {
			return err
		}
		if !earlier.Serves() {
			n.Waits++
		}
		link(c, id, Precedes, n.ID)
	}
	for _, id := range b.Payload {
		if _, err := GetArtifact(&c.View, id); err != nil {
			return err
		}
	}
	if b.Implicit {
		c.Expect(ClaimGranted{})
	}
	saveNeed(c, &Need{}, &n)
	return b.note(c, n.ID)
}

func (b NeedPosted) check() error {
	if rules.Blank(b.Subject) {
		return rules.Invalid("a need must have a subject")
	}
	if b.Urgency < 1 || b.Urgency > 5 {
		return rules.Invalid("the urgency must be from 1 to 5, not %d", b.Urgency)
	}
	if b.Attempts < 1 || b.Attempts > MaxAttempts {
		return rules.Invalid("the attempts must be from 1 to %d, not %d", MaxAttempts, b.Attempts)
	}
	if repeats(b.After) {
		return rules.Invalid("a need to wait for is listed twice")
	}
	if repeats(b.Payload) {
		return rules.Invalid("an input is listed twice")
	}
	if err := b.Schedule.check(); err != nil {
		return err
	}
	if b.Owner != "" {
		if err := rules.CheckName("owner", b.Owner); err != nil {
			return err
		}
	}
	return rules.CheckName("kind", b.Kind)
}

func repeats(ids []string) bool {
	return len(ids) > 1 && len(slices.Compact(slices.Sorted(slices.Values(ids)))) < len(ids)
}

// needOf returns a need, or the need of an artifact.
func needOf(c *rules.Context, id string) (Need, error) {
	if a, ok := Artifacts.Get(c.State, state.ID(id)); ok {
		id = a.Need
	}
	n, ok := Needs.Get(c.State, state.ID(id))
	if !ok {
		return Need{}, rules.NotFound("need or artifact", id)
	}
	return n, nil
}

// NeedReopened gives a parked need a new allowance of attempts.
type NeedReopened struct {
	Need string `json:"need"`
}

// EventType implements rules.Body.
func (NeedReopened) EventType() string { return "need.reopened" }

// Admit implements rules.Body.
func (b NeedReopened) Admit(c *rules.Context) error {
	n, err := Touch(c, b.Need)
	if err != nil {
		return err
	}
	if err := CheckWritable(c, n); err != nil {
		return err
	}
	if n.Status != Parked {
		return rules.Refuse("not-parked", "%s is %s, and only a parked need can be reopened", n.ID, n.Status)
	}
	n.Status, n.ParkAt, n.NotBefore = Open, n.Tried+n.Attempts, 0
	SaveNeed(c, n)
	return nil
}
