package retention

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules/custody"
)

// UsageRequest asks where the room goes, if a policy were applied.
type UsageRequest struct {
	Policy
	Limit int `json:"limit,omitzero"` // of the names; zero means all
}

// Usage says where the room of the objects goes. Each object counts once.
type Usage struct {
	Tally
	Reasons map[string]Tally `json:"reasons"` // why they are kept
	// Names has the paths, or else the names, that take the most room. An object counts for its newest record.
	Names op.List[Named] `json:"names"`
	// These are in the store as well.
	Leftover Tally `json:"leftover"` // dropped, and not freed yet
	Unerased Tally `json:"unerased"` // redacted, and not erased yet
	Unnamed  Tally `json:"unnamed"`  // no event stores them
}

// Named is the room of one path or name.
type Named struct {
	Name string `json:"name"`
	Tally
}

var GetUsage = op.Def[UsageRequest, Usage]{
	Name: "objects.usage", Summary: "Say where the room of the stored objects goes.", Access: op.ReadAccess, Slow: true,
	Read: func(r op.Reading, req UsageRequest) (Usage, error) {
		j, err := newJudge(r.View, req.Policy)
		if err = cmp.Or(err, op.CheckLimit(req.Limit)); err != nil {
			return Usage{}, err
		}
		return usage(r.Ctx, r.Handle, j, req.Limit)
	},
}

func usage(ctx context.Context, l *op.Handle, j *judge, limit int) (Usage, error) {
	stored, err := listStored(ctx, l)
	u, names := Usage{Reasons: map[string]Tally{}}, map[string]Named{}
	for i := 0; err == nil && i < len(stored); i, err = i+1, ctx.Err() {
		size := stored[i].Size
		switch o, wanted := j.object(stored[i].Digest); {
		case wanted:
			reason, named := u.Reasons[o.reason], names[o.Name]
			u.Add(size)
			reason.Add(size)
			named.Add(size)
			u.Reasons[o.reason], names[o.Name] = reason, Named{o.Name, named.Tally}
		case custody.CheckKept(j.v, stored[i].Digest) != nil:
			u.Unerased.Add(size)
		case custody.Dropped(j.v, stored[i].Digest):
			u.Leftover.Add(size)
		default:
			u.Unnamed.Add(size)
		}
	}
	largest := slices.SortedFunc(maps.Values(names), func(a, b Named) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name)) })
	u.Names = op.Collect(slices.Values(largest), limit, func(n Named) Named { return n })
	return u, err
}
