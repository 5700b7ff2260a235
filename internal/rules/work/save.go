package work

import (
	"iter"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

var (
	leases   = state.NewList[string]("lease")                       // expiry, need
	byStatus = state.ForReaders(state.NewList[string]("status"))    // status, need; see listedByStatus
	finished = state.ForReaders(state.NewTable[string]("finished")) // kind and subject
	tallies  = state.ForReaders(state.NewList[int]("tally"))        // letter, status
)

// SaveNeed stores a changed need, and keeps all that is derived from it in step.
func SaveNeed(c *rules.Context, n Need) {
	old, _ := Needs.Get(c.State, state.ID(n.ID))
	n.Related, n.Waits, n.Topic = old.Related, old.Waits, old.Topic
	saveNeed(c, &old, &n)
}

func saveNeed(c *rules.Context, old, n *Need) {
	id := state.ID(n.ID)
	if c.ServesReaders() && old.ID == "" {
		n.Topic = topicOf(n.Subject)
	}
	if c.ServesReaders() && old.unfinished() != n.unfinished() {
		n.Related = regroup(c, n)
	}
	if n.Done() && n.DoneAt == 0 {
		n.DoneAt = c.Seq
	}
	if old.Serves() != n.Serves() {
		tellWaiting(c, n)
	}
	Needs.Put(c.State, id, *n)
	if c.ServesReaders() {
		relist(c, old, n)
	}
	if old.Expires != n.Expires && old.Expires != 0 {
		leases.Delete(c.State, old.Expires.Key()+id)
	}
	if old.Expires != n.Expires && n.Expires != 0 {
		leases.Put(c.State, n.Expires.Key()+id, n.ID)
	}
	if old.Status != n.Status && n.Mission != "" {
		c.Book.MissionNeedChanged(c, n.ID, old.Status)
	}
}

// relist keeps up the tables that no rule reads.
func relist(c *rules.Context, old, n *Need) {
	requeue(c, old, n)
	recount(c, old, n)
	if old.DoneAt == 0 && n.DoneAt != 0 {
		finished.Put(c.State, n.task(), n.ID)
	}
	if old.Status == n.Status {
		return
	}
	retally(c, 'n', old.Status, n.Status)
	if listedByStatus(old.Status) {
		byStatus.Delete(c.State, state.Text(old.Status)+state.ID(n.ID))
	}
	if listedByStatus(n.Status) {
		byStatus.Put(c.State, state.Text(n.Status)+state.ID(n.ID), n.ID)
	}
}

func (n *Need) task() state.Key { return state.KeyOf(n.Topic[:]) + state.Key(Fold(n.Kind)) }

// FinishedLike returns the latest other need with n's kind and subject that got a result, or "".
func FinishedLike(v *rules.View, n Need) string {
	if id, _ := finished.Get(v.State, n.task()); id != n.ID {
		return id
	}
	return ""
}

// The queue lists open needs and the leases claimed ones; fulfilled ones are too common to list.
func listedByStatus(status string) bool {
	return status != "" && status != Open && status != Claimed && status != Fulfilled
}

func tellWaiting(c *rules.Context, n *Need) {
	if !Precedes.links.Any(c.State, state.ID(n.ID)) {
		return
	}
	by := 1
	if n.Serves() {
		by = -1
	}
	for _, id := range slices.Collect(Linked(&c.View, n.ID, Precedes)) {
		adjust(c, id, func(waiting *Need) { waiting.Waits += by })
	}
}

func adjust(c *rules.Context, id string, change func(*Need)) {
	old, _ := Needs.Get(c.State, state.ID(id))
	n := old
	change(&n)
	saveNeed(c, &old, &n)
}

func retally(c *rules.Context, letter byte, from, to string) {
	if !c.ServesReaders() {
		return
	}
	add := func(status string, by int) {
		*tallies.Edit(c.State, state.KeyOf(append(append(make([]byte, 0, 32), letter), status...))) += by
	}
	if from != "" {
		add(from, -1)
	}
	add(to, 1)
}

// Tally counts the needs (letter n) or artifacts (letter a) in each status.
func Tally(v *rules.View, letter byte) map[string]int {
	counts := map[string]int{}
	for status, count := range tallies.From(v.State, state.Key(letter), "") {
		counts[string(status)] = count
	}
	if letter == 'n' {
		for n := range Overdue(v) {
			counts[n.Status]--
			counts[n.At(v.Now).Status]++
		}
	}
	for status, count := range counts {
		if count == 0 {
			delete(counts, status)
		}
	}
	return counts
}

// Leased yields the needs that were left with a claim, as stored, the soonest to expire first.
func Leased(v *rules.View) iter.Seq[Need] { return needsOf(v, leases.Under(v.State, "")) }

// Overdue yields those of Leased whose lease has run out, though no event has relied on that yet.
func Overdue(v *rules.View) iter.Seq[Need] {
	return func(yield func(Need) bool) {
		for n := range Leased(v) {
			if v.Now < n.Expires || !yield(n) {
				return
			}
		}
	}
}

// WithStatus yields the needs that have a status now, or all needs for "". For open ones, see Top.
func WithStatus(v *rules.View, status string) iter.Seq[Need] {
	sources := []iter.Seq[Need]{Needs.Under(v.State, "")}
	if status == Claimed {
		sources[0] = Leased(v)
	} else if listedByStatus(status) {
		sources[0] = needsOf(v, byStatus.Under(v.State, state.Text(status)))
	}
	if status == Parked {
		sources = append(sources, Overdue(v))
	}
	return func(yield func(Need) bool) {
		for _, source := range sources {
			for n := range source {
				if n = n.At(v.Now); (status == "" || n.Status == status) && !yield(n) {
					return
				}
			}
		}
	}
}

func needsOf(v *rules.View, ids iter.Seq[string]) iter.Seq[Need] {
	return func(yield func(Need) bool) {
		for id := range ids {
			if n, _ := Needs.Get(v.State, state.ID(id)); !yield(n) {
				return
			}
		}
	}
}
