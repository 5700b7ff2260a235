package agreement

import (
	"slices"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/state"
)

// Proposal makes an agreement, and its first version.
type Proposal struct {
	With []string `json:"with"`
	Plan Plan     `json:"plan"`
}

// EventType implements rules.Body.
func (Proposal) EventType() string { return "agreement.proposed" }

// Admit implements rules.Body.
func (b Proposal) Admit(c *rules.Context) error {
	g := Agreement{ID: c.NewID('g'), Parties: append([]string{c.Actor}, b.With...)}
	if len(g.Parties) < 2 || len(g.Parties) > maxParties {
		return rules.Invalid("an agreement is with 1 to %d other actors; see who there is with: record who", maxParties-1)
	}
	for i, party := range g.Parties {
		if slices.Index(g.Parties, party) != i {
			return rules.Invalid("%.200q is a party twice", party)
		}
		if err := actor.CheckKnown(&c.View, party); err != nil {
			return err
		}
		byParty.Put(c.State, state.Text(party)+key(g.ID), g.ID)
	}
	return offer(c, g, b.Plan)
}

func offer(c *rules.Context, g Agreement, p Plan) error {
	if err := p.check(c.Now, g.Parties); err != nil {
		return err
	}
	g.Offer = Version{Plan: p, Number: g.Newest().Number + 1, Author: c.Actor, Made: c.Now, Status: Proposed}
	save(c, g)
	return nil
}

// asParty returns an agreement as stored, for a party that names its newest version.
func asParty(c *rules.Context, id string, version int) (Agreement, error) {
	g, err := Stored(&c.View, id)
	if err != nil {
		return g, err
	}
	if !slices.Contains(g.Parties, c.Actor) {
		return g, rules.Refuse("not-a-party", "%s is between %s, and %s is no party to it", g.ID, strings.Join(g.Parties, ", "), c.Actor)
	}
	if newest := g.Newest(); version != newest.Number {
		return g, rules.Refuse("stale-version", "%s is at version %d, by %s, not at version %d; read it with: record agree show %[1]s", g.ID, newest.Number, newest.Author, version)
	}
	return g, nil
}

// Amendment makes the version after Replaces, which nobody has accepted yet.
type Amendment struct {
	Agreement string `json:"agreement"`
	Replaces  int    `json:"replaces"`
	Plan      Plan   `json:"plan"`
}

// EventType implements rules.Body.
func (Amendment) EventType() string { return "agreement.amended" }

// Admit implements rules.Body.
func (b Amendment) Admit(c *rules.Context) error {
	g, err := asParty(c, b.Agreement, b.Replaces)
	if err != nil {
		return err
	}
	if g.At(&c.View).Newest().Status == Completed {
		return rules.Refuse(Completed, "%s is completed; propose a new agreement", g.ID)
	}
	return offer(c, g, b.Plan)
}

// onOffer returns an agreement whose newest version the event's actor can still accept or decline.
func onOffer(c *rules.Context, id string, version int) (Agreement, error) {
	g, err := asParty(c, id, version)
	if err != nil {
		return g, err
	}
	newest := g.At(&c.View).Newest()
	if newest.Status == Lapsed {
		return g, rules.Refuse(Lapsed, "the window of %s lapsed at %s; any party can open a new one: record agree amend %[1]s --window 2h", g.ID, newest.Expires)
	}
	if newest.Status != Proposed {
		return g, rules.Refuse(newest.Status, "version %d of %s is %s already; to change it: record agree amend %[2]s -f PLAN", version, g.ID, newest.Status)
	}
	return g, nil
}

// Acceptance is one party's yes to one version. The last one binds it.
type Acceptance struct {
	Agreement string            `json:"agreement"`
	Version   int               `json:"version"`
	Needs     map[string]string `json:"needs,omitempty"` // by commitment; in the last acceptance only
}

// EventType implements rules.Body.
func (Acceptance) EventType() string { return "agreement.accepted" }

// Admit implements rules.Body.
func (b Acceptance) Admit(c *rules.Context) error {
	g, err := onOffer(c, b.Agreement, b.Version)
	if err != nil {
		return err
	}
	if slices.Contains(g.Offer.Accepted, c.Actor) {
		return rules.Refuse("accepted", "%s has accepted version %d of %s already", c.Actor, b.Version, g.ID)
	}
	g.Offer.Accepted = append(slices.Clip(g.Offer.Accepted), c.Actor)
	if len(g.Offer.Accepted) == len(g.Parties) {
		return bind(c, g, b.Needs)
	}
	if len(b.Needs) > 0 {
		return rules.Invalid("commitments become needs only when every party has accepted")
	}
	save(c, g)
	return nil
}

// Refusal is one party's no to one version.
type Refusal struct {
	Agreement string `json:"agreement"`
	Version   int    `json:"version"`
	Reason    string `json:"reason,omitzero"`
}

// EventType implements rules.Body.
func (Refusal) EventType() string { return "agreement.declined" }

// Admit implements rules.Body.
func (b Refusal) Admit(c *rules.Context) error {
	g, err := onOffer(c, b.Agreement, b.Version)
	if err != nil {
		return err
	}
	g.Offer.Status, g.Offer.Decliner, g.Offer.Reason = Declined, c.Actor, b.Reason
	save(c, g)
	return nil
}
