package overview

import (
	"iter"
	"time"

	"github.com/record/record/internal/engine/views/search"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

const maxQuery = 1 << 10

// SearchRequest looks for texts that have all of some words, and for what an id or a digest names.
type SearchRequest struct {
	Words string `json:"words"`
	Limit int    `json:"limit,omitzero"` // zero means all
}

// A Hit is something that a search found.
type Hit struct {
	ID string `json:"id"`
	// Kind is need, answer, failure, file, or a remark's word, such as note. What is found by its id
	// may also be a claim, step, mission, scope, agreement, question or message.
	Kind   string    `json:"kind"`
	Status string    `json:"status"` // of the thing with that id
	Need   string    `json:"need"`   // if it belongs to one
	Actor  string    `json:"actor"`
	Time   time.Time `json:"time,omitzero"`   // an agreement has none
	Text   string    `json:"text"`            // all that was searched
	Marks  []string  `json:"marks,omitempty"` // of an artifact; see [Artifact.Marks]
}

var Search = op.Def[SearchRequest, op.List[Hit]]{
	Name: "search", Summary: "Find needs, answers, failures, notes and files by keyword, id or digest.", Access: op.ReadAccess,
	Read: func(r op.Reading, req SearchRequest) (op.List[Hit], error) {
		if err := op.CheckLimit(req.Limit); err != nil {
			return op.List[Hit]{}, err
		}
		if len(req.Words) > maxQuery {
			return op.List[Hit]{}, rules.Invalid("a search of %d bytes is over the limit of 1 KiB; give fewer words", len(req.Words))
		}
		query, ok := search.Parse(req.Words)
		if !ok {
			return op.List[Hit]{}, rules.Invalid("%.40q has no word to search for; give letters or digits", req.Words)
		}
		return op.Collect(hits(r.View, req.Words, query), req.Limit, func(h Hit) Hit { return h }), nil
	},
}

// hits yields what the words name, and then the texts that have them. Q3 may be both an id and a word.
func hits(v *rules.View, words string, query search.Query) iter.Seq[Hit] {
	return func(yield func(Hit) bool) {
		given := map[string]bool{}
		for hit := range named(v, words) {
			if given[hit.ID] = true; !yield(hit) {
				return
			}
		}
		for hit := range search.Find(v, query) {
			if !given[hit.ID] && !yield(hitView(v, hit)) {
				return
			}
		}
	}
}

func hitView(v *rules.View, h search.Hit) Hit {
	view := Hit{ID: h.ID, Kind: h.What, Need: h.Need, Actor: h.Actor, Time: h.Time.Std(), Text: h.Text}
	if h.ID == h.Need {
		n, _ := records.NeedByID(v, h.ID)
		view.Status = n.Status
	} else if a, ok := work.Artifacts.Get(v.State, state.ID(h.ID)); ok {
		view.Status, view.Marks = a.Status, records.ArtifactView(v, a).Marks()
	} else {
		r, _ := contest.GetRemark(v, h.ID)
		view.Status = r.Status
	}
	return view
}
