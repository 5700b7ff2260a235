package contest

import (
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/amount"
)

// HandedOff is the status of a claim that ended with a handoff.
const HandedOff = "handed-off"

// A Briefing is what the next claimant needs to know.
type Briefing struct {
	Objective  string `json:"objective"`
	Verified   string `json:"verified"`
	Unresolved string `json:"unresolved"`
	Next       string `json:"next"`
}

var handedOff = state.NewList[string]("handoff") // need, claim: newest first

// ClaimHandedOff gives a need back with a briefing. It does not count as a failed attempt.
type ClaimHandedOff struct {
	Claim     string          `json:"claim"`
	TokenHash artifact.Digest `json:"token_hash"`
	Briefing
	Cost amount.Amount `json:"cost,omitzero"`
}

// EventType implements rules.Body.
func (ClaimHandedOff) EventType() string { return "claim.handed_off" }

// Admit implements rules.Body.
func (b ClaimHandedOff) Admit(c *rules.Context) error {
	if missing := b.missing(); len(missing) > 0 {
		return rules.Invalid("a handoff needs all four of objective, verified, unresolved and next, and lacks: %s", strings.Join(missing, ", "))
	}
	k, n, err := work.Holder(c, b.Claim, b.TokenHash)
	if err != nil {
		return err
	}
	if err := work.SaveCost(c, k, b.Cost); err != nil {
		return err
	}
	work.SaveNeed(c, work.EndClaim(c, n, HandedOff, ""))
	say(c, n.ID, Remark{Word: Handoff, Need: n.ID, Related: []string{k.ID}, Briefing: b.Briefing})
	handedOff.Put(c.State, state.ID(n.ID)+ageKey(k.ID), k.ID)
	return work.CheckWritable(c, n)
}

func (b Briefing) missing() (names []string) {
	for _, part := range [][2]string{{"objective", b.Objective}, {"verified", b.Verified}, {"unresolved", b.Unresolved}, {"next", b.Next}} {
		if rules.Blank(part[1]) {
			names = append(names, part[0])
		}
	}
	return names
}

// HandoffTo returns the newest handoff from before claim k. A contest gets none from the first attempts,
// as it is meant to be independent of them.
func HandoffTo(v *rules.View, k work.Claim) (Remark, bool) {
	if k.Prev == "" {
		return Remark{}, false
	}
	for _, id := range handedOff.From(v.State, state.ID(k.Need), ageKey(k.Prev)) {
		if earlier, _ := work.GetClaim(v, id); earlier.Contest == k.Contest {
			return remarks.Get(v.State, state.ID(RemarkAt(earlier.EndedAt)))
		}
		break
	}
	return Remark{}, false
}

// NeedNoted adds to the discussion of a need, even a stopped one.
type NeedNoted struct {
	Need string `json:"need"`
	Text string `json:"text"`
	Link string `json:"link,omitzero"`
}

// EventType implements rules.Body.
func (NeedNoted) EventType() string { return "need.noted" }

// Admit implements rules.Body.
func (b NeedNoted) Admit(c *rules.Context) error {
	if rules.Blank(b.Text) {
		return rules.Invalid("the note is empty")
	}
	n, err := unheld(c, b.Need)
	if err != nil {
		return err
	}
	say(c, n.ID, Remark{Word: Note, Need: n.ID, Text: b.Text, Source: b.Link})
	return nil
}
