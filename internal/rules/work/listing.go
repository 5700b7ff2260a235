package work

import (
	"container/heap"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// Nothing in this file is used by a rule. It reads the rules' lists from any point on.

// StoredAs yields from a seq on the seqs of the needs that were stored with a status other than open,
// claimed and fulfilled.
func StoredAs(v *rules.View, status string, from uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for _, id := range byStatus.From(v.State, state.Text(status), state.IDAt(0, from)) {
			if !yield(state.Seq(id)) {
				return
			}
		}
	}
}

// LeasedFrom is Leased from an expiry and a seq on.
func LeasedFrom(v *rules.View, expires rules.Time, seq uint64) iter.Seq[Need] {
	return func(yield func(Need) bool) {
		for _, id := range leases.From(v.State, "", expires.Key()+state.IDAt(0, seq)) {
			if n, _ := Needs.Get(v.State, state.ID(id)); !yield(n) {
				return
			}
		}
	}
}

// RankOf returns a key that sorts open needs as Top does at a time.
func RankOf(v *rules.View, n Need, at rules.Time) state.Key {
	return rankKey(pressure(rules.Settings(v.State).Pressure, n, at).ageless(), n.due(), state.Seq(n.ID), at)
}

func rankKey(ageless float64, due rules.Time, seq uint64, at rules.Time) state.Key {
	return state.Num(^math.Float64bits(ageless+ageTerm(at-due))) + due.Key() + state.Num(seq)
}

// Ranked yields the open needs of some kinds, or of any, whose RankOf comes after a key. Each level
// of each lane of the queue is in that order already, so it only merges them.
func Ranked(v *rules.View, kinds []string, at rules.Time, after state.Key) iter.Seq[Need] {
	return func(yield func(Need) bool) {
		levels := levelsOf(v, kinds, at, after)
		heap.Init(&levels)
		for len(levels) > 0 {
			top := levels[0]
			n, _ := Needs.Get(v.State, state.IDAt('n', top.ranks[0].Num(16)))
			if !yield(n.At(v.Now)) {
				return
			}
			if top.ranks = top.ranks[1:]; top.fill(v, at) {
				heap.Fix(&levels, 0)
			} else {
				heap.Pop(&levels)
			}
		}
	}
}

func levelsOf(v *rules.View, kinds []string, at rules.Time, after state.Key) (levels levelHeap) {
	wanted := map[string]bool{}
	for _, kind := range kinds {
		wanted[Fold(kind)] = true
	}
	if len(kinds) == 0 {
		wanted[""] = true
	}
	for _, pool := range Pools(v) {
		for kind := range wanted {
			for prefix := range levelsIn(v, lane(pool, kind)) {
				r := &levelReader{prefix: prefix, ageless: math.Float64frombits(^prefix.Num(len(prefix) - 8)), batch: 1}
				if r.seek(at, after); r.fill(v, at) {
					levels = append(levels, r)
				}
			}
		}
	}
	lapsed := new(levelReader)
	for n := range Overdue(v) {
		if n = n.At(v.Now); n.Status == Open && (wanted[""] || wanted[Fold(n.Kind)]) && RankOf(v, n, at) > after {
			lapsed.ranks = append(lapsed.ranks, RankOf(v, n, at))
		}
	}
	if slices.Sort(lapsed.ranks); len(lapsed.ranks) > 0 {
		levels = append(levels, lapsed)
	}
	return levels
}

func levelsIn(v *rules.View, lane state.Key) iter.Seq[state.Key] {
	return func(yield func(state.Key) bool) {
		for start := state.Key(""); ; start = start.Past() {
			found := false
			for key := range queue.From(v.State, lane, start) {
				start, found = key[:8], true
				break
			}
			if !found || !yield(lane+start) {
				return
			}
		}
	}
}

// A levelReader reads the needs of one lane that have one score without their age.
type levelReader struct {
	prefix  state.Key
	ageless float64
	ranks   []state.Key // read, and not yet used
	next    state.Key
	batch   int // how many to read next, or zero at the end
}

const largestBatch = 128

func (r *levelReader) seek(at rules.Time, after state.Key) {
	if after == "" {
		return
	}
	const lastSeq, lastDue = 1<<56 - 1, math.MaxInt
	due := rules.Time(sort.Search(lastDue, func(due int) bool { return rankKey(r.ageless, rules.Time(due), lastSeq, at) > after }))
	if r.next = due.Key(); rankKey(r.ageless, due, 0, at) <= after {
		r.next += state.IDAt(0, after.Num(16)+1)
	}
}

// fill reports whether the level has more.
func (r *levelReader) fill(v *rules.View, at rules.Time) bool {
	if len(r.ranks) > 0 || r.batch == 0 {
		return len(r.ranks) > 0
	}
	wanted := r.batch
	r.batch = 0
	for key, id := range queue.From(v.State, r.prefix, r.next) {
		if r.ranks = append(r.ranks, rankKey(r.ageless, rules.TimeOfKey(key), state.Seq(id), at)); len(r.ranks) == wanted {
			r.next, r.batch = key.Past(), min(2*wanted, largestBatch)
			break
		}
	}
	return len(r.ranks) > 0
}

type levelHeap []*levelReader

func (h levelHeap) Len() int           { return len(h) }
func (h levelHeap) Less(i, j int) bool { return h[i].ranks[0] < h[j].ranks[0] }
func (h levelHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *levelHeap) Push(r any)        { *h = append(*h, r.(*levelReader)) }

func (h *levelHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
