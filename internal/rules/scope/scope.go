// Package scope holds the rules of scopes: what an actor says it is changing. Scopes may overlap.
package scope

import (
	"iter"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/glob"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// The statuses of a scope.
const (
	Active     = "active"
	Lapsed     = "lapsed"
	Released   = "released"
	Superseded = "superseded"
	Ended      = "ended" // with its claim
)

// A Scope is the files that an actor is changing.
type Scope struct {
	Declared
	ID           string
	Actor        string
	Since        rules.Time
	Lease        int64 // as first declared, in milliseconds
	Status       string
	SupersededBy string
}

var (
	scopes = state.NewList[Scope]("scope")
	leases = state.NewList[string]("scope-lease") // expiry, scope
)

// Set returns the paths that the scope covers.
func (s Scope) Set() glob.Set { return glob.Set{Paths: s.Paths, Not: s.Not} }

// at works out whether the scope has ended with a claim, so that claims need not know of scopes.
func (s Scope) at(v *rules.View) Scope {
	if s.Status != Active {
		return s
	}
	if n, err := work.GetNeed(v, s.Need); err == nil {
		for k := range work.ClaimsFrom(v, n.LastClaim) {
			if k.EndedAt != 0 && k.EndedAt <= state.Seq(s.ID) {
				break
			}
			if k.Actor == s.Actor && k.Status != work.Live && k.Ended <= s.Expires {
				s.Status = Ended
				return s
			}
		}
	}
	if v.Now >= s.Expires {
		s.Status = Lapsed
	}
	return s
}

// Get returns a scope as it stands now.
func Get(v *rules.View, id string) (Scope, error) {
	s, ok := scopes.Get(v.State, state.ID(id))
	if !ok {
		return Scope{}, rules.NotFound("scope", id)
	}
	return s.at(v), nil
}

// InForce returns the active scopes, oldest first. It reads none that has lapsed.
func InForce(v *rules.View) []Scope {
	var active []Scope
	for _, id := range leases.From(v.State, "", (v.Now + 1).Key()) {
		if s, _ := Get(v, id); s.Status == Active {
			active = append(active, s)
		}
	}
	slices.SortFunc(active, func(a, b Scope) int { return state.ByAge(a.ID, b.ID) })
	return active
}

// All yields the scopes from a seq on, as they stand now.
func All(v *rules.View, from uint64) iter.Seq[Scope] {
	return func(yield func(Scope) bool) {
		for s := range scopes.Rows(v.State, "", state.IDAt(0, from)) {
			if !yield(s.at(v)) {
				return
			}
		}
	}
}

func save(c *rules.Context, s Scope) {
	id := state.ID(s.ID)
	if old, ok := scopes.Get(c.State, id); ok {
		leases.Delete(c.State, old.Expires.Key()+id)
	}
	if scopes.Put(c.State, id, s); s.Status == Active {
		leases.Put(c.State, s.Expires.Key()+id, s.ID)
	}
}
