package needs

import (
	"slices"
	"strings"

	"github.com/record/record/internal/engine/views/recent"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

var GetNeed = op.Def[op.ID, records.Need]{
	Name: "need.get", Summary: "Show one need.", Access: op.ReadAccess,
	Read: func(r op.Reading, ref op.ID) (records.Need, error) { return records.NeedByID(r.View, ref.ID) },
}

// ListNeedsRequest chooses needs.
type ListNeedsRequest struct {
	Status string   `json:"status,omitzero"` // a need's status, or "all"; the default is open
	Kinds  []string `json:"kinds,omitempty"` // none means any
	// Newest starts with the need that was posted last, or of fulfilled needs with the latest result.
	// Open needs are always in the order of their pressure.
	Newest bool `json:"newest,omitzero"`
	Limit  int  `json:"limit,omitzero"` // zero means all
}

var needStatuses = []string{work.Open, work.Claimed, work.Held, work.Parked, work.Pending, work.Fulfilled, work.Contested, work.Vetoed, work.Stopped, "all"}

var ListNeeds = op.Def[ListNeedsRequest, op.List[records.Need]]{
	Name: "need.list", Summary: "List open needs by pressure, or needs in another status.", Access: op.ReadAccess,
	Read: func(r op.Reading, req ListNeedsRequest) (op.List[records.Need], error) {
		if err := op.CheckLimit(req.Limit); err != nil {
			return op.List[records.Need]{}, err
		}
		view := func(n work.Need) records.Need { return records.NeedView(r.View, n) }
		status := records.CleanID(req.Status)
		if status == "" || status == work.Open {
			top := work.Top(r.View, work.Search{Pools: work.Pools(r.View), Kinds: req.Kinds, Limit: op.LookAhead(req.Limit)})
			return op.Collect(slices.Values(top), req.Limit, view), nil
		}
		if !slices.Contains(needStatuses, status) {
			return op.List[records.Need]{}, rules.Invalid("there is no status %.40q; choose from %s", req.Status, strings.Join(needStatuses, ", "))
		}
		stored := status
		if status == "all" || status == work.Held {
			stored = ""
		}
		inOrder := work.WithStatus
		if req.Newest {
			inOrder = recent.Needs
		}
		return op.Collect(func(yield func(work.Need) bool) {
			for n := range inOrder(r.View, stored) {
				fits := len(req.Kinds) == 0 || slices.ContainsFunc(req.Kinds, n.HasKind)
				if fits && (status != work.Held || n.Hold.By != "") && !yield(n) {
					return
				}
			}
		}, req.Limit, view), nil
	},
}
