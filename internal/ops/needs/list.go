package needs

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

var GetNeed = op.Def[op.ID, records.Need]{
	Name: "need.get", Summary: "Show one need.", Access: op.ReadAccess, ForWorkers: true,
	Read: func(r op.Reading, ref op.ID) (records.Need, error) { return records.NeedByID(r.View, ref.ID) },
}

// ListNeedsRequest chooses needs.
type ListNeedsRequest struct {
	Status  string   `json:"status,omitzero"`  // a need's status, or "all"; the default is open
	Kinds   []string `json:"kinds,omitempty"`  // none means any
	Subject string   `json:"subject,omitzero"` // the whole of it, in any letter case
	// Newest starts with the need that was posted last, or of fulfilled needs with the latest result.
	// Open needs are always in the order of their pressure.
	Newest bool   `json:"newest,omitzero"`
	Limit  int    `json:"limit,omitzero"`  // zero means all
	Cursor string `json:"cursor,omitzero"` // the Next of the page before
}

const anyStatus = "all"

var needStatuses = []string{work.Open, work.Claimed, work.Held, work.Parked, work.Pending, work.Fulfilled, work.Contested, work.Vetoed, work.Stopped, anyStatus}

var ListNeeds = op.Def[ListNeedsRequest, op.List[records.Need]]{
	Name: "need.list", Summary: "List open needs by pressure, or needs in another status.", Access: op.ReadAccess, ForWorkers: true,
	Read: func(r op.Reading, req ListNeedsRequest) (op.List[records.Need], error) {
		status := cmp.Or(records.CleanID(req.Status), work.Open)
		if !slices.Contains(needStatuses, status) {
			return op.List[records.Need]{}, rules.Invalid("there is no status %.40q; choose from %s", req.Status, strings.Join(needStatuses, ", "))
		}
		if len(req.Kinds) > maxKinds {
			return op.List[records.Need]{}, rules.Invalid("%d kinds are over the limit of %d for one list", len(req.Kinds), maxKinds)
		}
		req.Status = status
		l := listingFor(r.View, req, r.Window.After)
		return op.Page(r.Window, req.choose(r.View, l.needs), l.place, func(n work.Need) records.Need { return records.NeedView(r.View, n) })
	},
}

const maxKinds = 10_000

// choose keeps the needs of the request's status and kinds that v does not hide.
func (req ListNeedsRequest) choose(v *rules.View, needs iter.Seq[work.Need]) iter.Seq[work.Need] {
	kinds := map[string]bool{}
	for _, kind := range req.Kinds {
		kinds[work.Fold(kind)] = true
	}
	return func(yield func(work.Need) bool) {
		for n := range needs {
			inStatus := req.Status == anyStatus || req.Status == n.Status || req.Status == work.Held && n.Hold.By != ""
			if inStatus && (len(kinds) == 0 || kinds[work.Fold(n.Kind)]) && !v.Hides(n.ID) && !yield(n) {
				return
			}
		}
	}
}
