package needs

import (
	"maps"
	"slices"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A Backlog is how the posted needs of one kind stand.
type Backlog struct {
	Kind    string `json:"kind"`    // in lower case
	Ready   int    `json:"ready"`   // open, due, and waiting for no other need
	Waiting int    `json:"waiting"` // open, and waiting for another need or for their time
	Claimed int    `json:"claimed"`
	Parked  int    `json:"parked"`
	// Oldest is how long the first of the ready ones has been due.
	Oldest   time.Duration `json:"oldest,omitzero"`
	Failures int           `json:"failures"` // attempts that failed or were rejected, ever
	Lapses   int           `json:"lapses"`   // attempts whose lease ran out, ever
}

// ListBacklogsRequest chooses kinds.
type ListBacklogsRequest struct {
	Kinds  []string `json:"kinds,omitempty"` // none means any
	Limit  int      `json:"limit,omitzero"`  // zero means all
	Cursor string   `json:"cursor,omitzero"` // the Next of the page before
}

var ListBacklogs = op.Def[ListBacklogsRequest, op.List[Backlog]]{
	Name: "need.kinds", Summary: "Count the needs, failures and lapses of each kind, the longest queue first.", Access: op.ReadAccess,
	Read: func(r op.Reading, req ListBacklogsRequest) (op.List[Backlog], error) {
		all := work.Backlogs(r.View)
		kinds := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(kind string) bool {
			return len(req.Kinds) > 0 && !slices.ContainsFunc(req.Kinds, work.Need{NeedPosted: work.NeedPosted{Kind: kind}}.HasKind)
		})
		slices.SortStableFunc(kinds, func(a, b string) int { return all[b].Ready - all[a].Ready })
		place := func(kind string) state.Key { return state.Num(^uint64(all[kind].Ready)) + state.Key(kind) }
		return op.Page(r.Window, slices.Values(kinds), place, func(kind string) Backlog {
			b := all[kind]
			view := Backlog{Kind: kind, Ready: b.Ready, Waiting: b.Open - b.Ready, Claimed: b.Claimed, Parked: b.Parked, Failures: b.Failures, Lapses: b.Lapses}
			if b.Oldest != 0 {
				view.Oldest = r.Now.Sub(b.Oldest)
			}
			return view
		})
	},
}
