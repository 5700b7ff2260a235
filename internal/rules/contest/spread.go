package contest

import (
	"maps"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// The kinds of cause, besides Veto and Dispute.
const (
	rivalry   = "rivalry"   // a result stands beside another, or lost to one
	rejection = "rejection" // a result did not pass its gate
)

// A cause is why records are marked. It starts at one record, and from format 2 on it reaches every
// record that says the same, whenever that is made.
type cause struct {
	ID   string // the remark, or the result itself
	Kind string
	Need string // of the record that it starts at

	Speaker state.Key // of a dispute
}

func (why cause) isObjection() bool { return why.Kind == Veto || why.Kind == Dispute }

// openingKey keeps together the causes that pass over their own need, so that its records can skip them all.
func (why cause) openingKey(like state.Key) state.Key {
	if why.isObjection() {
		return like + state.ID("") + state.ID(why.ID)
	}
	return like + state.ID(why.Need) + state.ID(why.ID)
}

// A reach is a cause at one record.
type reach struct {
	Artifact string
	Cause    cause
}

// An opening lets a cause reach the records that have a likeness.
type opening struct {
	Cause cause
	Apart bool // every record that it came from is apart
}

var (
	reaches  = state.NewList[reach]("reach")      // digest, artifact, cause
	reached  = state.NewList[string]("reached")   // cause, artifact
	openings = state.NewList[opening]("opening")  // see openingKey
	opened   = state.NewList[state.Key]("opened") // cause, likeness
	anyCause = state.NewTable[bool]("any-cause")  // spares most ledgers every other lookup
)

func reachKey(a work.Artifact) state.Key { return state.Hash(a.Digest) + state.ID(a.ID) }

// Objections returns the standing vetoes and disputes that mark an artifact, oldest first. Each is
// about that artifact, or about another record of what it says.
func Objections(v *rules.View, a work.Artifact) (all []Remark) {
	for r := range reaches.Under(v.State, reachKey(a)) {
		if r.Cause.isObjection() {
			remark, _ := GetRemark(v, r.Cause.ID)
			all = append(all, remark)
		}
	}
	return all
}

// RivalledIn returns another need whose contest marks an artifact, if there is one.
func RivalledIn(v *rules.View, a work.Artifact) string {
	for r := range reaches.Under(v.State, reachKey(a)) {
		if r.Cause.Kind == rivalry && r.Cause.Need != a.Need {
			return r.Cause.Need
		}
	}
	return ""
}

// MarkedWith returns the record of some bytes that has the gravest cause against it, if any has one.
func MarkedWith(v *rules.View, d artifact.Digest) (id string) {
	for r := range reaches.Under(v.State, state.Hash(d)) {
		if r.Cause.Kind == Veto {
			return r.Artifact
		}
		if id == "" || r.Cause.Kind == Dispute {
			id = r.Artifact
		}
	}
	return id
}

// A spread is what one event does to causes. It must end with finish.
type spread struct {
	*rules.Context
	needs map[string]bool // whose results may have gained or lost a veto
	later map[outlook]sighting
}

func newSpread(c *rules.Context) *spread { return &spread{Context: c, needs: map[string]bool{}} }

// An outlook is a likeness as seen from one need's results, and a sighting is the records of other needs
// that it shows, from a place in the chain on.
type (
	outlook struct {
		likeness
		need string
	}
	sighting struct {
		from    uint64
		members []member
	}
)

// alikeFor lists the records to which a likeness of a may lead a cause. A need's many results all look
// past each other, and do so only once.
func (s *spread) alikeFor(why cause, a work.Artifact, like likeness) []member {
	if why.isObjection() {
		return sharing(s.Context, a, like, 0)
	}
	key, from := outlook{like, why.Need}, state.Seq(why.ID)
	if seen, ok := s.later[key]; ok && seen.from <= from {
		return seen.members
	}
	if s.later == nil {
		s.later = map[outlook]sighting{}
	}
	s.later[key] = sighting{from, slices.DeleteFunc(sharing(s.Context, a, like, from), func(m member) bool { return m.Need == why.Need })}
	return s.later[key].members
}

type hop struct {
	to string
	by route
}

// start marks a record, and all that the cause reaches from there.
func (s *spread) start(why cause, id string) {
	anyCause.Put(s.State, "", true)
	s.follow(why, hop{id, byCopy})
}

// follow never takes one route twice running. All that is alike by a route is one hop away, and a
// second hop would lead by way of one record to others that are not alike.
func (s *spread) follow(why cause, first hop) {
	seen := map[string]bool{}
	for todo := []hop{first}; len(todo) > 0; todo = todo[1:] {
		a, _ := work.GetArtifact(&s.View, todo[0].to)
		// A need's own contest and gate speak for its other results, and neither reaches back in time.
		if !why.isObjection() && a.ID != why.ID && (a.Need == why.Need || state.Seq(a.ID) < state.Seq(why.ID)) {
			continue
		}
		if s.mark(why, a); s.Format() < 2 {
			return
		}
		if !seen[a.ID] {
			seen[a.ID], todo = true, append(todo, copiesOf(&s.View, a)...)
		}
		for _, like := range likenessesOf(&s.View, a) {
			if like.route == todo[0].by || like.route == byNeed && !why.isObjection() && a.Need == why.Need || !s.open(why, like) {
				continue
			}
			for _, m := range s.alikeFor(why, a, like) {
				todo = append(todo, hop{m.ID, like.route})
			}
		}
	}
}

// open reports whether the cause gets any further by a likeness than it did before.
func (s *spread) open(why cause, like likeness) bool {
	key := why.openingKey(like.key)
	if earlier, ok := openings.Get(s.State, key); ok && (like.apart || !earlier.Apart) {
		return false
	}
	openings.Put(s.State, key, opening{why, like.apart})
	opened.Put(s.State, state.ID(why.ID)+like.key, like.key)
	return true
}

func (s *spread) mark(why cause, a work.Artifact) {
	if why.Kind == Veto {
		s.needs[a.Need] = true
	}
	if _, has := reaches.Get(s.State, reachKey(a)+state.ID(why.ID)); !has {
		reaches.Put(s.State, reachKey(a)+state.ID(why.ID), reach{a.ID, why})
		reached.Put(s.State, state.ID(why.ID)+state.ID(a.ID), a.ID)
		s.count(why, a, 1)
	}
}

// end takes a cause off all that it has reached.
func (s *spread) end(why cause) {
	for _, id := range slices.Collect(reached.Under(s.State, state.ID(why.ID))) {
		a, _ := work.GetArtifact(&s.View, id)
		reaches.Delete(s.State, reachKey(a)+state.ID(why.ID))
		reached.Delete(s.State, state.ID(why.ID)+state.ID(id))
		s.count(why, a, -1)
	}
	for _, key := range slices.Collect(opened.Under(s.State, state.ID(why.ID))) {
		openings.Delete(s.State, why.openingKey(key))
		opened.Delete(s.State, state.ID(why.ID)+key)
	}
}

func (s *spread) count(why cause, a work.Artifact, by int) {
	switch {
	case why.Kind == Veto:
		changeMarks(s.Context, a.ID, func(m *Marks) { m.Vetoes += by })
		countVeto(s.Context, a, by)
		s.needs[a.Need] = true
	case why.Kind == Dispute:
		changeMarks(s.Context, a.ID, func(m *Marks) { m.Disputes += by })
		if key := state.ID(a.ID) + why.Speaker + state.ID(why.ID); by > 0 {
			disputes.Put(s.State, key, why.ID)
		} else {
			disputes.Delete(s.State, key)
		}
	case a.ID == why.ID: // its own need and status say so
	case why.Kind == rivalry:
		changeMarks(s.Context, a.ID, func(m *Marks) { m.Rivalries += by })
	default:
		changeMarks(s.Context, a.ID, func(m *Marks) { m.Rejections += by })
	}
}

// catchUp brings to a new record the causes that were there before it.
func (s *spread) catchUp(a work.Artifact) {
	type arrival struct {
		why cause
		by  route
	}
	var arrivals []arrival
	for _, r := range reachesAbove(&s.View, a) {
		original, _ := work.GetArtifact(&s.View, r.Artifact)
		arrivals = append(arrivals, arrival{r.Cause, routeToCopy(original, a)})
	}
	for _, like := range likenessesOf(&s.View, a) {
		like.enrolNew(s.Context, a)
		for _, o := range openingsTo(&s.View, a, like) {
			if !o.Apart || !like.apart {
				arrivals = append(arrivals, arrival{o.Cause, like.route})
			}
		}
	}
	for _, next := range arrivals {
		s.follow(next.why, hop{a.ID, next.by})
	}
}

// openingsTo returns the openings of a likeness, but for those of the results of a's own need.
func openingsTo(v *rules.View, a work.Artifact, like likeness) (all []opening) {
	own := state.ID(a.Need)
	for key, o := range openings.From(v.State, like.key, "") {
		if key[:len(own)] == own {
			for _, o := range openings.From(v.State, like.key, own.Past()) {
				all = append(all, o)
			}
			break
		}
		all = append(all, o)
	}
	return all
}

// finish gives each need the status that the vetoes on its results call for.
func (s *spread) finish() {
	if len(s.needs) == 0 || s.Format() < 2 {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(s.needs)) {
		n, _ := work.Needs.Get(s.State, state.ID(id))
		if all := allVetoed(s.Context, n); all != n.AllVetoed {
			n.AllVetoed = all
			work.SaveNeed(s.Context, n.ByResults())
		}
	}
}

func hasCauses(v *rules.View) bool {
	some, _ := anyCause.Get(v.State, "")
	return some && v.Format() > 1
}

// followClaim marks a new record as the earlier records of what it says are marked.
func followClaim(c *rules.Context, id string) {
	if hasCauses(&c.View) {
		a, _ := work.GetArtifact(&c.View, id)
		s := newSpread(c)
		s.catchUp(a)
		s.finish()
	}
}
