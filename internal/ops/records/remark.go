package records

import (
	"slices"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
)

// A Remark is what an actor said about a need or an artifact.
type Remark struct {
	ID string `json:"id"`
	// Word is confirm, dispute, veto, hold, unhold, stop, handoff, resolve, note, fork, prune, graft
	// or merge.
	Word string `json:"word"`
	// Status is standing; lifted, for a veto or dispute; or replaced by its author's later verdict.
	Status   string    `json:"status"`
	Need     string    `json:"need"`
	Artifact string    `json:"artifact,omitzero"`
	Actor    string    `json:"actor"`
	Time     time.Time `json:"time"`
	Signer   *Signer   `json:"signer,omitzero"` // only where one remark is asked for by its id
	Reason   string    `json:"reason,omitzero"`
	Source   string    `json:"source,omitzero"`
	Text     string    `json:"text,omitzero"` // of a note
	Link     string    `json:"link,omitzero"` // of a note
	Handoff  *Handoff  `json:"handoff,omitzero"`
	// Related are a handoff's claim, the results that a resolution superseded, a fork's needs, a
	// graft's original and new parent, or a merge's two sides and then its base.
	Related []string `json:"related,omitempty"`

	EndedBy   string    `json:"ended_by,omitzero"`
	Ended     time.Time `json:"ended,omitzero"`
	EndReason string    `json:"end_reason,omitzero"`
}

func RemarkView(r contest.Remark) Remark {
	view := Remark{
		ID: r.ID, Word: r.Word, Status: r.Status, Need: r.Need, Artifact: r.Artifact, Actor: r.Actor, Time: r.Time.Std(),
		Related: slices.Clone(r.Related), EndedBy: r.EndedBy, Ended: r.Ended.Std(), EndReason: r.EndReason,
	}
	switch r.Word {
	case contest.Note:
		view.Text, view.Link = r.Text, r.Source
	case contest.Handoff:
		view.Handoff = (*Handoff)(&r.Briefing)
	default:
		view.Reason, view.Source = r.Text, r.Source
	}
	return view
}

func RemarkByID(v *rules.View, id string) (Remark, error) {
	r, err := contest.GetRemark(v, CleanID(id))
	if err != nil {
		return Remark{}, err
	}
	view := RemarkView(r)
	view.Signer = SignerOf(v, r.ID)
	return view, nil
}

func RemarksAbout(v *rules.View, id string) []Remark {
	return op.Collect(contest.About(v, id), 0, RemarkView).Items
}

// StandingVetoes lists the vetoes that are in force, newest first.
func StandingVetoes(v *rules.View, limit int) op.List[Remark] {
	return op.Collect(contest.StandingVetoes(v), limit, RemarkView)
}

// A Handoff is what one claimant tells the next. It needs all four parts.
type Handoff struct {
	Objective  string `json:"objective"`  // what the work is to achieve
	Verified   string `json:"verified"`   // what is known so far
	Unresolved string `json:"unresolved"` // what is not
	Next       string `json:"next"`       // the step to take
}
