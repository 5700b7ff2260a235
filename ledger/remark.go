package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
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

func remarkView(r contest.Remark) Remark {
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

func remarkByID(v *rules.View, id string) (Remark, error) {
	r, err := contest.GetRemark(v, cleanID(id))
	if err != nil {
		return Remark{}, err
	}
	return remarkView(r), nil
}

// replyWithRemark answers with the remark that a change's last event made.
func replyWithRemark[Request any](v *rules.View, _ Request, events []rules.Event) (Remark, error) {
	return remarkByID(v, contest.RemarkAt(events[len(events)-1].Seq))
}

func remarksAbout(v *rules.View, id string) []Remark {
	return collect(contest.About(v, id), 0, remarkView).Items
}

// standingVetoes lists the vetoes that are in force, newest first.
func standingVetoes(v *rules.View, limit int) List[Remark] {
	return collect(contest.StandingVetoes(v), limit, remarkView)
}

var getRemark = declare(operation[idRequest, Remark]{
	name: "remark.get", summary: "Show one verdict, veto, note or other remark.", access: ReadAccess,
	read: func(r reading, ref idRequest) (Remark, error) { return remarkByID(r.View, ref.ID) },
})

// GetRemark returns a remark.
func (l *Ledger) GetRemark(ctx context.Context, id string) (Remark, error) {
	return getRemark.call(ctx, l, idRequest{id})
}

// ListRemarksRequest chooses among the remarks on one thing.
type ListRemarksRequest struct {
	ID    string `json:"id"`             // an artifact, or a need
	Limit int    `json:"limit,omitzero"` // zero means all
}

var listRemarks = declare(operation[ListRemarksRequest, List[Remark]]{
	name: "remark.list", summary: "List what was said about an artifact, or about a need itself.", access: ReadAccess,
	read: func(r reading, req ListRemarksRequest) (List[Remark], error) {
		if err := checkLimit(req.Limit); err != nil {
			return List[Remark]{}, err
		}
		id := cleanID(req.ID)
		if _, isNeed := work.Needs.Get(r.State, state.ID(id)); !isNeed {
			a, err := findArtifact(r.View, id)
			if err != nil {
				return List[Remark]{}, err
			}
			id = a.ID
		}
		return collect(contest.About(r.View, id), req.Limit, remarkView), nil
	},
})

// ListRemarks lists what was said about an artifact, or about a need itself, oldest first.
func (l *Ledger) ListRemarks(ctx context.Context, req ListRemarksRequest) (List[Remark], error) {
	return listRemarks.call(ctx, l, req)
}

// NoteRequest adds to the discussion of a need.
type NoteRequest struct {
	Need string `json:"need"`
	Text string `json:"text"`
	Link string `json:"link,omitzero"`
}

var addNote = declare(operation[NoteRequest, Remark]{
	name: "note", summary: "Add a note to the discussion of a need.", access: WriteAccess,
	plan: func(w writing, req NoteRequest) error {
		return w.Emit(contest.NeedNoted{Need: cleanID(req.Need), Text: req.Text, Link: req.Link})
	},
	reply: replyWithRemark[NoteRequest],
})

// Note adds to the discussion of a need.
func (l *Ledger) Note(ctx context.Context, req NoteRequest) (Remark, error) {
	return addNote.call(ctx, l, req)
}
