package contests

import (
	"iter"
	"slices"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// replyWithRemark answers with the remark that a change's last event made.
func replyWithRemark[Request any](v *rules.View, _ Request, events []rules.Event) (records.Remark, error) {
	return records.RemarkByID(v, contest.RemarkAt(events[len(events)-1].Seq))
}

var GetRemark = op.Def[op.ID, records.Remark]{
	Name: "remark.get", Summary: "Show one verdict, veto, note or other remark.", Access: op.ReadAccess,
	Read: func(r op.Reading, ref op.ID) (records.Remark, error) { return records.RemarkByID(r.View, ref.ID) },
}

// ListRemarksRequest chooses among the remarks on one thing.
type ListRemarksRequest struct {
	ID     string `json:"id"`              // an artifact, or a need
	Limit  int    `json:"limit,omitzero"`  // zero means all
	Cursor string `json:"cursor,omitzero"` // the Next of the page before
}

var ListRemarks = op.Def[ListRemarksRequest, op.List[records.Remark]]{
	Name: "remark.list", Summary: "List what was said about an artifact, or about a need itself.", Access: op.ReadAccess, ForWorkers: true,
	Read: func(r op.Reading, req ListRemarksRequest) (op.List[records.Remark], error) {
		id := records.CleanID(req.ID)
		var elsewhere []contest.Remark
		if _, isNeed := work.Needs.Get(r.State, state.ID(id)); !isNeed || r.Hides(id) {
			a, err := records.FindArtifact(r.View, id)
			if err != nil {
				return op.List[records.Remark]{}, err
			}
			id, elsewhere = a.ID, records.ObjectionsElsewhere(r.View, a)
		}
		all := mergedByAge(contest.AboutFrom(r.View, id, r.Window.After.Num(0)), elsewhere)
		inSight := func(yield func(contest.Remark) bool) {
			all(func(remark contest.Remark) bool { return r.Hides(remark.ID) || yield(remark) })
		}
		return op.Page(r.Window, inSight, func(x contest.Remark) state.Key { return op.OldestFirst(x.ID) }, records.RemarkView)
	},
}

// mergedByAge puts a few remarks among many that come oldest first.
func mergedByAge(many iter.Seq[contest.Remark], few []contest.Remark) iter.Seq[contest.Remark] {
	slices.SortFunc(few, func(x, y contest.Remark) int { return state.ByAge(x.ID, y.ID) })
	return func(yield func(contest.Remark) bool) {
		for remark := range many {
			for ; len(few) > 0 && state.ByAge(few[0].ID, remark.ID) < 0; few = few[1:] {
				if !yield(few[0]) {
					return
				}
			}
			if !yield(remark) {
				return
			}
		}
		slices.Values(few)(yield)
	}
}

// NoteRequest adds to the discussion of a need.
type NoteRequest struct {
	Need string `json:"need"`
	Text string `json:"text"`
	Link string `json:"link,omitzero"`
}

var Note = op.Def[NoteRequest, records.Remark]{
	Name: "note", Summary: "Add a note to the discussion of a need.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req NoteRequest) error {
		return w.Emit(contest.NeedNoted{Need: records.CleanID(req.Need), Text: req.Text, Link: req.Link})
	},
	Reply: replyWithRemark[NoteRequest],
}
