package work

import (
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// A KindTally counts the posted needs of one kind, and their attempts that failed or lapsed.
type KindTally struct {
	Open, Claimed, Parked int
	Failures, Lapses      int
}

var kinds = state.ForReaders(state.NewList[KindTally]("kind"))

func (t *KindTally) add(n *Need, by int) {
	switch n.Status {
	case Open:
		t.Open += by
	case Claimed:
		t.Claimed += by
	case Parked:
		t.Parked += by
	}
	t.Failures += by * (n.Tried - n.Lapses)
	t.Lapses += by * n.Lapses
}

// counted leaves out the needs that were never meant for a claimant.
func (n *Need) counted() bool { return !n.Implicit && !n.RunsElsewhere() }

func recount(c *rules.Context, old, n *Need) {
	if !n.counted() || old.Status == n.Status && old.Tried == n.Tried {
		return
	}
	t := kinds.Edit(c.State, state.Key(Fold(n.Kind)))
	t.add(old, -1)
	t.add(n, 1)
}

// A Backlog is how the needs of one kind stand now.
type Backlog struct {
	KindTally
	Ready  int        // the open ones that are due and wait for no other
	Oldest rules.Time // since when the first of those is due
}

// Backlogs returns the backlog of each kind, by its name in lower case.
func Backlogs(v *rules.View) map[string]*Backlog {
	all := map[string]*Backlog{}
	for kind, t := range kinds.From(v.State, "", "") {
		all[string(kind)] = &Backlog{KindTally: t, Ready: t.Open}
	}
	for n := range Overdue(v) {
		if b, now := all[Fold(n.Kind)], n.At(v.Now); n.counted() {
			b.add(&n, -1)
			if b.add(&now, 1); now.Status == Open && now.Waits == 0 && now.due() <= v.Now {
				b.Ready++
				b.noteDue(now.due())
			}
		}
	}
	// The keys alone say all that is needed, and of the needs that are due only the first is visited.
	for start, more := state.Key(""), true; more; {
		more = false
		for key, id := range queue.From(v.State, "", start) {
			pool, rest, _ := strings.Cut(string(key), "\x00")
			kind, rank, _ := strings.Cut(rest, "\x00")
			b, inLane := all[kind], key[:len(key)-len(rank)]
			if b == nil || Pool(pool) == Elsewhere {
				start, more = inLane.Past(), true
				break
			}
			level := key[:len(inLane)+len(level(Pressure{}))]
			notYet := level + (v.Now + 1).Key()
			if Pool(pool) == Waiting || key >= notYet {
				b.Ready--
				continue
			}
			if n, _ := Needs.Get(v.State, state.ID(id)); n.counted() {
				b.noteDue(n.due())
				start, more = notYet, true
				break
			}
		}
	}
	return all
}

func (b *Backlog) noteDue(at rules.Time) {
	if b.Oldest == 0 || at < b.Oldest {
		b.Oldest = at
	}
}
