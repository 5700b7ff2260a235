// Package contest holds the rules by which actors check, pause, settle and reshape each other's work.
package contest

import (
	"iter"
	"slices"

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
	ID     string
	Word   string
	Status string
	rules.Author
	Time     rules.Time
	Need     string
	Artifact string
	Text     string // the reason, or the note
	Source   string
	Related  []string
	Briefing Briefing
	Ledger   string // where a pulled veto was made

	EndedBy   string
	Ended     rules.Time
	EndReason string
}

var (
	remarks = state.NewTable[Remark]("r")
	about   = state.NewList[string]("about") // need or artifact, remark
)

func (r Remark) cause() cause {
	why := cause{ID: r.ID, Kind: r.Word, Need: r.Need}
	if r.Word == Dispute {
		why.Speaker = speaker(r.Author)
	}
	return why
}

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
func About(v *rules.View, id string) iter.Seq[Remark] { return AboutFrom(v, id, 0) }

// AboutFrom is About from a seq on.
func AboutFrom(v *rules.View, id string, seq uint64) iter.Seq[Remark] {
	return remarksOf(v, about.Rows(v.State, state.ID(id), state.IDAt(0, seq)))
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
	r.ID, r.Status, r.Author, r.Time = RemarkAt(c.Seq), Standing, c.Author, c.Now
	remarks.Put(c.State, state.ID(r.ID), r)
	listUnder(c, subject)
	return r.ID
}

func listUnder(c *rules.Context, subject string) {
	id := RemarkAt(c.Seq)
	about.Put(c.State, state.ID(subject)+state.ID(id), id)
}

// A needCheck returns a need that is up to date, or refuses the event for the state that it is in.
type needCheck func(c *rules.Context, id string) (work.Need, error)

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
func artifactOf(c *rules.Context, id string, check needCheck) (work.Artifact, error) {
	a, err := work.GetArtifact(&c.View, id)
	if err == nil {
		_, err = check(c, a.Need)
	}
	return a, err
}

// producers returns who submitted a, and who held the claim: a token can be passed on. A graft is still
// the work of its original's producers.
func producers(v *rules.View, a work.Artifact) (all []rules.Author) {
	for ; a.ID != ""; a, _ = work.Artifacts.Get(v.State, state.ID(MarksOf(v, a.ID).Original)) {
		k, _ := work.GetClaim(v, a.Claim)
		all = append(all, a.Author, k.Author)
	}
	return all
}

// produced reports whether the event's voice is among the producers of a.
func produced(c *rules.Context, a work.Artifact) bool {
	return slices.ContainsFunc(producers(&c.View, a), func(p rules.Author) bool { return c.MayBeSame(p, c.Author) })
}

// producedAlone reports whether no other voice is.
func producedAlone(c *rules.Context, a work.Artifact) bool {
	return !slices.ContainsFunc(producers(&c.View, a), func(p rules.Author) bool { return !c.SameVoice(p, c.Author) })
}

// since2 returns the check that format 2 makes of a need, or else the one that format 1 made.
func since2(c *rules.Context, check, before needCheck) needCheck {
	if c.Format() < 2 {
		return before
	}
	return check
}
