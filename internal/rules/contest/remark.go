// Package contest holds the rules by which actors check, pause, settle and reshape each other's work.
package contest

import (
	"iter"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// The words that a remark can say.
const (
	Confirm = "confirm"
	Dispute = "dispute"
	Veto    = "veto"
	Prune   = "prune"
	Graft   = "graft"
	Merge   = "merge"
	Fork    = "fork"

	Hold    = "hold"
	Unhold  = "unhold"
	Stop    = "stop"
	Handoff = "handoff"
	Resolve = "resolve"
	Note    = "note"
)

// The statuses of a remark.
const (
	Standing = "standing"
	Replaced = "replaced" // by its author's later verdict
	Lifted   = "lifted"   // by its author or a resolution
)

// A Remark is what an actor said about a need or an artifact.
type Remark struct {
	ID       string
	Word     string
	Status   string
	Actor    string
	Time     rules.Time
	Need     string
	Artifact string
	Text     string // the reason, or the note
	Source   string
	Related  []string
	Briefing Briefing

	EndedBy   string
	Ended     rules.Time
	EndReason string
}

var (
	remarks = state.NewTable[Remark]("r")
	about   = state.NewList[string]("about") // need or artifact, remark
)

// GetRemark returns a remark.
func GetRemark(v *rules.View, id string) (Remark, error) {
	r, ok := remarks.Get(v.State, state.ID(id))
	if !ok {
		return Remark{}, rules.NotFound("remark", id)
	}
	return r, nil
}

// RemarkAt returns the id of the remark that the event at seq made.
func RemarkAt(seq uint64) string { return state.MakeID('r', seq) }

// JustSaid returns the remark of the event that was applied last, if it made one.
func JustSaid(s *state.State, seq uint64) (Remark, bool) {
	return remarks.JustPut(s, state.IDAt('r', seq))
}

// About yields the remarks on one artifact, or on a need itself, oldest first.
func About(v *rules.View, id string) iter.Seq[Remark] {
	return remarksOf(v, about.Under(v.State, state.ID(id)))
}

func remarksOf(v *rules.View, ids iter.Seq[string]) iter.Seq[Remark] {
	return func(yield func(Remark) bool) {
		for id := range ids {
			if r, _ := remarks.Get(v.State, state.ID(id)); !yield(r) {
				return
			}
		}
	}
}

// say stores this event's remark, and lists it under the need or artifact that it is about.
func say(c *rules.Context, subject string, r Remark) string {
	r.ID, r.Status, r.Actor, r.Time = RemarkAt(c.Seq), Standing, c.Actor, c.Now
	remarks.Put(c.State, state.ID(r.ID), r)
	listUnder(c, subject)
	return r.ID
}

func listUnder(c *rules.Context, subject string) {
	id := RemarkAt(c.Seq)
	about.Put(c.State, state.ID(subject)+state.ID(id), id)
}

// unheld returns a need that no one else holds. It may be stopped.
func unheld(c *rules.Context, id string) (work.Need, error) {
	n, err := work.Touch(c, id)
	if err != nil || n.Status == work.Stopped {
		return n, err
	}
	return n, work.CheckWritable(c, n)
}

// writable returns a need that no one else holds, and that is not stopped.
func writable(c *rules.Context, id string) (work.Need, error) {
	n, err := work.Touch(c, id)
	if err != nil {
		return n, err
	}
	return n, work.CheckWritable(c, n)
}

// artifactOf returns an artifact whose need passes check.
func artifactOf(c *rules.Context, id string, check func(*rules.Context, string) (work.Need, error)) (work.Artifact, error) {
	a, err := work.GetArtifact(&c.View, id)
	if err == nil {
		_, err = check(c, a.Need)
	}
	return a, err
}

// produced reports whether the actor submitted a, or held the claim: a token can be passed on. A
// graft is still the work of its original's producers.
func produced(c *rules.Context, a work.Artifact) bool {
	for ; a.ID != ""; a, _ = work.Artifacts.Get(c.State, state.ID(MarksOf(&c.View, a.ID).Original)) {
		if k, _ := work.GetClaim(&c.View, a.Claim); a.Actor == c.Actor || k.Actor == c.Actor {
			return true
		}
	}
	return false
}
