package work

import (
	"cmp"
	"math"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// The queue holds each open need twice, under its kind and under no kind, by pool, falling score
// without age, and age. Within one score the oldest need has the most pressure, so the top is
// among the first needs of a few scores, however long the queue is.
var queue = state.ForReaders(state.NewList[string]("q"))

// A Pool is a set of open needs that a claimant takes or passes over as a whole.
type Pool string

// The pools that are no one's in particular.
const (
	Anyone  Pool = "*"
	Waiting Pool = "~"
	// Elsewhere holds imported jobs that have not ended.
	Elsewhere Pool = "!"
)

// OwnedBy is the pool of the needs that are reserved for actor.
func OwnedBy(actor string) Pool { return Pool("@" + actor) }

// OfMission is the pool of a mission's needs, which a claim passes over when the budget is gone.
func OfMission(id string) Pool { return Pool("#" + id) }

func (n *Need) pool() Pool {
	switch {
	case n.RunsElsewhere():
		return Elsewhere
	case n.Waits > 0:
		return Waiting
	case n.Mission != "":
		return OfMission(n.Mission)
	case n.Owner != "":
		return OwnedBy(n.Owner)
	}
	return Anyone
}

// Pools lists the pools that have a need, or will once an overdue lease is counted as lapsed.
func Pools(v *rules.View) []Pool {
	var pools []Pool
	for start, more := state.Key(""), true; more; {
		more = false
		for _, id := range queue.From(v.State, "", start) {
			n, ok := Needs.Get(v.State, state.ID(id))
			pools = append(pools, n.pool())
			next := state.Text(string(n.pool())).Past()
			start, more = next, ok && next > start
			break
		}
	}
	for n := range Overdue(v) {
		pools = append(pools, n.pool())
	}
	slices.Sort(pools)
	return slices.Compact(pools)
}

func lane(pool Pool, kind string) state.Key {
	return state.Text(string(pool)) + state.Text(Fold(kind))
}

func level(p Pressure) state.Key { return state.Num(^math.Float64bits(p.ageless())) }

func requeue(c *rules.Context, old, n *Need) {
	if old.Status == Open {
		old.place(c, false)
	}
	if n.Status == Open {
		n.place(c, true)
	}
}

// place puts n into the queue, or takes it out.
func (n *Need) place(c *rules.Context, in bool) {
	pool, ageless := n.pool(), n.agelessPressure(rules.Settings(c.State).Pressure)
	for _, kind := range [...]string{"", Fold(n.Kind)} {
		// Joining the parts with + would be a twentieth of a replay.
		key := append(append(append(append(make([]byte, 0, 96), pool...), 0), kind...), 0)
		key = append(append(append(key, level(ageless)...), n.due().Key()...), state.ID(n.ID)...)
		if in {
			queue.Put(c.State, state.KeyOf(key), n.ID)
		} else {
			queue.Delete(c.State, state.KeyOf(key))
		}
	}
}

// A Search says which open needs are wanted.
type Search struct {
	Pools  []Pool
	Kinds  []string // none means any
	Limit  int
	Accept func(Need) bool // nil accepts all
	// Due says that Accept takes no need that rests. Of those that rest long it is then shown only the
	// ones whose turn comes first.
	Due bool
}

// Top returns the open needs with the most pressure, the highest first.
func Top(v *rules.View, s Search) []Need {
	r := ranking{Search: s, mode: rules.Settings(v.State).Pressure, now: v.Now}
	kinds := []string{""}
	if len(s.Kinds) > 0 {
		kinds = kinds[:0]
		for _, kind := range s.Kinds {
			kinds = append(kinds, Fold(kind))
		}
		slices.Sort(kinds)
		kinds = slices.Compact(kinds)
	}
	for _, pool := range s.Pools {
		for _, kind := range kinds {
			r.walk(v, lane(pool, kind))
		}
	}
	for n := range Overdue(v) {
		n = n.At(v.Now)
		if n.Status == Open && slices.Contains(s.Pools, n.pool()) && (kinds[0] == "" || slices.Contains(kinds, Fold(n.Kind))) {
			r.offer(r.rank(n))
		}
	}
	r.trim()
	needs := make([]Need, len(r.best))
	for i, ranked := range r.best {
		needs[i] = *ranked.Need
	}
	return needs
}

type ranked struct {
	*Need
	Pressure Pressure
}

func before(a, b ranked) int {
	return cmp.Or(cmp.Compare(b.Pressure.Total(), a.Pressure.Total()), cmp.Compare(a.due(), b.due()), state.ByAge(a.ID, b.ID))
}

type ranking struct {
	Search
	mode string
	now  rules.Time
	best []ranked
	bar  ranked // what a need must beat, once Limit needs are known
}

func (r *ranking) rank(n Need) ranked { return ranked{&n, pressure(r.mode, n, r.now)} }

func (r *ranking) walk(v *rules.View, lane state.Key) {
	oldest := ageTerm(r.now) // of a need posted in 1970
	for start, more := state.Key(""), true; more; {
		more = false
		for key, id := range queue.From(v.State, lane, start) {
			n, _ := Needs.Get(v.State, state.ID(id))
			candidate := r.rank(n.At(r.now))
			if r.bar.Need != nil && before(candidate, r.bar) > 0 {
				start = key[:len(level(Pressure{}))].Past()
				more = candidate.Pressure.ageless()+oldest >= r.bar.Pressure.Total()
				break
			}
			r.offer(candidate)
			if r.Due && n.due() > r.now && n.RestsUntil(r.now) == n.due() {
				start, more = key[:len(level(Pressure{}))].Past(), true
				break
			}
		}
	}
}

func (r *ranking) offer(candidate ranked) {
	if r.Accept != nil && !r.Accept(*candidate.Need) {
		return
	}
	r.best = append(r.best, candidate)
	if len(r.best)%r.Limit == 0 {
		r.trim()
	}
}

func (r *ranking) trim() {
	slices.SortFunc(r.best, before)
	if len(r.best) >= r.Limit {
		r.best = r.best[:r.Limit]
		r.bar = r.best[r.Limit-1]
	}
}
