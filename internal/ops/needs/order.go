package needs

import (
	"cmp"
	"iter"
	"slices"

	"github.com/record/record/internal/engine/views/needlists"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A listing is some needs in order, among which are all that a request asks for.
type listing struct {
	needs iter.Seq[work.Need]
	place func(work.Need) state.Key
}

// listingFor picks the index that serves a request, and starts it near a place.
func listingFor(v *rules.View, req ListNeedsRequest, after state.Key) listing {
	var l listing
	switch {
	case req.Status == work.Open:
		l = byPressure(v, req.Kinds, after)
	case req.Status == work.Claimed && !req.Newest:
		l = byExpiry(v, after)
	case req.Status == work.Fulfilled && req.Newest:
		l = byResult(v, req.Kinds, after)
	default:
		return byPosting(v, candidates(v, req), req.Newest, after)
	}
	if req.Subject != "" {
		all := slices.Collect(req.choose(v, needsAt(v, needlists.About(v, req.Subject)(0))))
		slices.SortFunc(all, func(a, b work.Need) int { return cmp.Compare(l.place(a), l.place(b)) })
		l.needs = slices.Values(all)
	}
	return l
}

// byPressure keeps to the time of the first page, since age reorders needs.
func byPressure(v *rules.View, kinds []string, after state.Key) listing {
	at, rank := v.Now, state.Key("")
	if len(after) > 8 {
		at, rank = rules.TimeOfKey(after), after[8:]
	}
	return listing{work.Ranked(v, kinds, at, rank), func(n work.Need) state.Key { return at.Key() + work.RankOf(v, n, at) }}
}

func byExpiry(v *rules.View, after state.Key) listing {
	return listing{func(yield func(work.Need) bool) {
		for n := range work.LeasedFrom(v, rules.TimeOfKey(after), after.Num(8)) {
			if !yield(n.At(v.Now)) {
				return
			}
		}
	}, func(n work.Need) state.Key { return n.Expires.Key() + op.OldestFirst(n.ID) }}
}

func byResult(v *rules.View, kinds []string, after state.Key) listing {
	return listing{func(yield func(work.Need) bool) {
		for seq := range needlists.Results(v, kinds).Before(endOf(v, after)) {
			a, _ := work.Artifacts.Get(v.State, state.IDAt('a', seq))
			if n, _ := work.GetNeed(v, a.Need); n.Result == a.ID && !yield(n) {
				return
			}
		}
	}, func(n work.Need) state.Key { return op.NewestFirst(n.Result) }}
}

func byPosting(v *rules.View, set needlists.Set, newest bool, after state.Key) listing {
	if newest {
		return listing{needsAt(v, set.Before(endOf(v, after))), func(n work.Need) state.Key { return op.NewestFirst(n.ID) }}
	}
	return listing{needsAt(v, set(after.Num(0))), func(n work.Need) state.Key { return op.OldestFirst(n.ID) }}
}

// endOf returns the seq below which a list that has the newest first goes on.
func endOf(v *rules.View, after state.Key) uint64 {
	return min(^after.Num(0), rules.Head(v.State).Seq+1)
}

func candidates(v *rules.View, req ListNeedsRequest) needlists.Set {
	switch {
	case req.Subject != "":
		return needlists.About(v, req.Subject)
	case req.Status == anyStatus:
		return needlists.Posted(v, req.Kinds)
	case req.Status == work.Fulfilled:
		return needlists.Answered(v, req.Kinds)
	case req.Status == work.Held:
		return needlists.Held(v)
	case req.Status == work.Claimed:
		return setOf(work.Leased(v))
	}
	stored := func(from uint64) iter.Seq[uint64] { return work.StoredAs(v, req.Status, from) }
	if req.Status == work.Parked {
		return needlists.Union(stored, setOf(work.Overdue(v)))
	}
	return stored
}

func setOf(needs iter.Seq[work.Need]) needlists.Set {
	var seqs []uint64
	for n := range needs {
		seqs = append(seqs, state.Seq(n.ID))
	}
	return needlists.SetOf(seqs)
}

func needsAt(v *rules.View, seqs iter.Seq[uint64]) iter.Seq[work.Need] {
	return func(yield func(work.Need) bool) {
		for seq := range seqs {
			if n, ok := work.Needs.Get(v.State, state.IDAt('n', seq)); ok && !yield(n.At(v.Now)) {
				return
			}
		}
	}
}
