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
	Words  string `json:"words"`
	Limit  int    `json:"limit,omitzero"`  // zero means all
	Cursor string `json:"cursor,omitzero"` // the Next of the page before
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
	Name: "search", Summary: "Find needs, answers, failures, notes and files by keyword, id or digest.", Access: op.ReadAccess, ForWorkers: true,
	Read: func(r op.Reading, req SearchRequest) (op.List[Hit], error) {
		if len(req.Words) > maxQuery {
			return op.List[Hit]{}, rules.Invalid("a search of %d bytes is over the limit of 1 KiB; give fewer words", len(req.Words))
		}
		query, ok := search.Parse(req.Words)
		if !ok {
			return op.List[Hit]{}, rules.Invalid("%.40q has no word to search for; give letters or digits", req.Words)
		}
		return op.Page(r.Window, hits(r.View, req.Words, query, r.Window.After), func(h placedHit) state.Key { return h.place }, func(h placedHit) Hit { return h.Hit })
	},
}

type placedHit struct {
	Hit
	place state.Key
}

// hits yields what the words name, and then the texts that have them. Q3 may be both an id and a word.
func hits(v *rules.View, words string, query search.Query, after state.Key) iter.Seq[placedHit] {
	return func(yield func(placedHit) bool) {
		given, place := map[string]bool{}, uint64(0)
		for hit := range named(v, words) {
			if v.Hides(hit.ID) {
				continue
			}
			// These places sort before any of a text.
			if given[hit.ID], place = true, place+1; !yield(placedHit{hit, state.Num(place)}) {
				return
			}
		}
		for hit := range search.Find(v, query, ^after.Num(0)) {
			if !given[hit.ID] && !v.Hides(hit.ID) && !yield(placedHit{hitView(v, hit), op.NewestFirst(hit.ID)}) {
				return
			}
		}
	}
}

func hitView(v *rules.View, h search.Hit) Hit {
	view := Hit{ID: h.ID, Kind: h.What, Need: records.IDInSight(v, h.Need), Actor: h.Actor, Time: h.Time.Std(), Text: h.Text}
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
