// Package foreign has the rules for what other tools tell of their work, which may come in any order.
package foreign

import (
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// ParentsLinked corrects the parents of imported work, once more of its source is known.
type ParentsLinked struct {
	Child string   `json:"child"` // an artifact, a need, or the list of a job's inputs
	Add   []string `json:"add,omitempty"`
	Drop  []string `json:"drop,omitempty"` // only from a list: versions that the job turns out not to have read
}

var anyLinked = state.NewTable[bool]("linked-late")

// AnyLinked reports whether some parent may be later in the chain than its child.
func AnyLinked(v *rules.View) bool {
	some, _ := anyLinked.Get(v.State, "")
	return some
}

// EventType implements rules.Body.
func (ParentsLinked) EventType() string { return "parents.linked" }

// Admit implements rules.Body.
func (b ParentsLinked) Admit(c *rules.Context) error {
	if len(b.Add)+len(b.Drop) == 0 {
		return rules.Invalid("a link must add or drop a parent")
	}
	list, isList := work.GetList(&c.View, b.Child)
	source, err := b.sourceOfChild(&c.View, list, isList)
	if err != nil {
		return err
	}
	for _, id := range b.Add {
		if parent := work.ProvenanceOf(&c.View, id); !parent.Imported() || parent.Attrs[work.AttrSource] != source {
			return rules.Invalid("%.40q was not imported from the same tool as %s", id, b.Child)
		}
	}
	if WouldLoop(&c.View, b.Child, b.Add) {
		return rules.Invalid("%s would be its own ancestor", b.Child)
	}
	for _, id := range b.Drop {
		if contest.PassesMarks(&c.View, id) {
			return rules.Refuse("marked", "%s is vetoed, tainted or pruned, so it stays an input of %s", id, b.Child)
		}
	}
	if isList {
		if err := work.Relist(c, list, b.Add, b.Drop); err != nil {
			return err
		}
	}
	if err := work.Adopt(c, b.Child, b.Add); err != nil {
		return err
	}
	anyLinked.Put(c.State, "", true)
	if !isNeed(b.Child) {
		contest.InheritLate(c, b.Child, b.Add)
	}
	return nil
}

// Recall makes the links that can be made, and judges nothing else. It is for the reader of an excerpt,
// which may lack the parents that were dropped.
func (b ParentsLinked) Recall(c *rules.Context) {
	listed := map[string]bool{}
	for _, id := range work.Above(&c.View, b.Child) {
		listed[id] = true
	}
	add := slices.DeleteFunc(slices.Clone(b.Add), func(id string) bool { return listed[id] })
	if WouldLoop(&c.View, b.Child, add) {
		return
	}
	if list, isList := work.GetList(&c.View, b.Child); isList {
		_ = work.Relist(c, list, add, slices.DeleteFunc(slices.Clone(b.Drop), func(id string) bool { return !listed[id] }))
	}
	_ = work.Adopt(c, b.Child, add)
	anyLinked.Put(c.State, "", true)
}

func (b ParentsLinked) sourceOfChild(v *rules.View, list work.InputList, isList bool) (string, error) {
	if isList {
		k, _ := work.GetClaim(v, list.Claim)
		if n, _ := work.GetNeed(v, k.Need); !n.RunsElsewhere() || !k.Imported() || list.Command != "" {
			return "", rules.Invalid("%s does not list the inputs of an imported job", b.Child)
		}
		return work.OpenLineage, nil
	}
	child := work.ProvenanceOf(v, b.Child)
	if !child.Imported() || len(b.Drop) > 0 {
		return "", rules.Invalid("only what was imported gains parents later, and only a list loses any")
	}
	return child.Attrs[work.AttrSource], nil
}

func isNeed(id string) bool { return id[0] == 'n' }

// WouldLoop reports whether a child is one of some parents, or their ancestor. It searches from both
// ends in turn, so it costs about as much as the shorter search.
func WouldLoop(v *rules.View, child string, parents []string) bool {
	up, down := newSearch(parents, above), newSearch([]string{child}, below)
	for met := up.seen[child]; len(up.todo) > 0 && len(down.todo) > 0 || met; {
		if met {
			return true
		}
		if down.cost <= up.cost {
			met = down.step(v, up)
		} else {
			met = up.step(v, down)
		}
	}
	return false
}

type search struct {
	next func(*rules.View, string) []string
	seen map[string]bool
	todo []string
	cost int
}

func newSearch(from []string, next func(*rules.View, string) []string) *search {
	s := &search{next: next, seen: map[string]bool{}, todo: slices.Clone(from)}
	for _, id := range from {
		s.seen[id] = true
	}
	return s
}

// step goes on from one id, and reports whether that met the other search.
func (s *search) step(v *rules.View, other *search) bool {
	next := s.next(v, s.todo[0])
	s.todo, s.cost = s.todo[1:], s.cost+1+len(next)
	for _, id := range next {
		if other.seen[id] {
			return true
		}
		if id != "" && !s.seen[id] {
			s.seen[id], s.todo = true, append(s.todo, id)
		}
	}
	return false
}

func above(v *rules.View, id string) []string {
	if n, ok := work.Needs.Get(v.State, state.ID(id)); ok {
		return append([]string{n.Parent}, n.After...)
	}
	a, _ := work.Artifacts.Get(v.State, state.ID(id))
	return append([]string{a.Need, contest.MarksOf(v, id).Original}, work.Above(v, id)...)
}

func below(v *rules.View, id string) []string {
	ids := contest.Grafts(v, id)
	for _, relation := range []work.Relation{work.Derives, work.Exposes, work.Precedes} {
		ids = slices.AppendSeq(ids, work.Linked(v, id, relation))
	}
	n, _ := work.Needs.Get(v.State, state.ID(id))
	for k := range work.ClaimsFrom(v, n.LastClaim) {
		for _, a := range work.ArtifactsOf(v, k) {
			ids = append(ids, a.ID)
		}
	}
	return ids
}
