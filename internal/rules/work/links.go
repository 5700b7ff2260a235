package work

import (
	"iter"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// A Relation is a way in which a later thing stands on an earlier one. The later thing's own row
// holds the other direction.
type Relation struct{ links state.List[string] }

// The relations.
var (
	Derives  = Relation{state.NewList[string]("derives")}  // an artifact or a list to the artifacts and lists that name it
	Exposes  = Relation{state.NewList[string]("exposes")}  // a need or artifact to the needs that name it as their parent
	Precedes = Relation{state.NewList[string]("precedes")} // a need to those that wait for it
)

var origins = state.NewTable[string]("origin")

func link(c *rules.Context, from string, r Relation, to string) {
	r.links.Put(c.State, state.ID(from)+state.ID(to), to)
}

// Linked yields the ids that stand on id in one way, oldest first.
func Linked(v *rules.View, id string, r Relation) iter.Seq[string] {
	return r.links.Under(v.State, state.ID(id))
}

// Provenance says where a need, claim or artifact came from, if from outside the ledger.
type Provenance struct {
	Origin string            `json:"origin,omitzero"` // unique in the ledger, so that nothing is imported twice
	Attrs  map[string]string `json:"attrs,omitempty"`
}

// ByOrigin returns the id of the thing with that origin.
func ByOrigin(v *rules.View, origin string) (string, bool) {
	return origins.Get(v.State, state.Long(origin))
}

func (p Provenance) note(c *rules.Context, id string) error {
	if p.Origin == "" {
		return nil
	}
	if earlier, taken := ByOrigin(&c.View, p.Origin); taken {
		return rules.Refuse("duplicate", "%.200q is recorded already, as %s", p.Origin, earlier)
	}
	origins.Put(c.State, state.Long(p.Origin), id)
	return nil
}
