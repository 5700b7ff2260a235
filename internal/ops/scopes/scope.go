package scopes

import (
	"slices"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/glob"
	"github.com/record/record/internal/rules/scope"
	"github.com/record/record/internal/rules/state"
)

// A Scope is the files that an actor says it is changing. It keeps nobody from changing them too.
//
// Paths and Not are patterns relative to the top of the worktree, with slashes: * and ? within a
// name, ** across folders, [a-z] and {a,b}. One with no wildcard also covers all that is below it.
type Scope struct {
	ID string `json:"id"`
	// Status is active, lapsed, released, superseded, or ended with its claim.
	Status       string    `json:"status"`
	Actor        string    `json:"actor"`
	What         string    `json:"what"`
	Paths        []string  `json:"paths"`
	Not          []string  `json:"not,omitempty"`
	Need         string    `json:"need,omitzero"`
	Declared     time.Time `json:"declared"`
	Expires      time.Time `json:"expires"`
	Supersedes   string    `json:"supersedes,omitzero"`
	SupersededBy string    `json:"superseded_by,omitzero"`
	Overlaps     []Overlap `json:"overlaps"`
}

// An Overlap is another actor's active scope, met by a scope or a path.
type Overlap struct {
	Scope   string    `json:"scope"`
	Actor   string    `json:"actor"`
	What    string    `json:"what"`
	Paths   []string  `json:"paths"`
	Not     []string  `json:"not,omitempty"`
	Expires time.Time `json:"expires"`
	Files   []string  `json:"files"`            // in both; the ledger knows only those that are spelt out
	Example string    `json:"example,omitzero"` // a path in both, which need not exist
}

func overlapView(other scope.Scope, met glob.Overlap) Overlap {
	return Overlap{
		Scope: other.ID, Actor: other.Actor, What: other.What, Paths: slices.Clone(other.Paths), Not: slices.Clone(other.Not),
		Expires: other.Expires.Std(), Files: met.Files, Example: met.Example,
	}
}

func overlapsOf(s scope.Scope, active []scope.Scope) (overlaps []Overlap) {
	for _, other := range active {
		if other.Actor == s.Actor {
			continue
		}
		if met, meets := glob.Meet(s.Set(), other.Set()); meets {
			overlaps = append(overlaps, overlapView(other, met))
		}
	}
	return overlaps
}

func ScopeView(s scope.Scope, active []scope.Scope) Scope {
	view := Scope{
		ID: s.ID, Status: s.Status, Actor: s.Actor, What: s.What, Paths: slices.Clone(s.Paths), Not: slices.Clone(s.Not), Need: s.Need,
		Declared: s.Since.Std(), Expires: s.Expires.Std(), Supersedes: s.Supersedes, SupersededBy: s.SupersededBy,
	}
	if s.Status == scope.Active {
		view.Overlaps = overlapsOf(s, active)
	}
	return view
}

func scopeByID(v *rules.View, id string) (Scope, error) {
	s, err := scope.Get(v, records.CleanID(id))
	if err != nil {
		return Scope{}, err
	}
	return ScopeView(s, scope.InForce(v)), nil
}

var GetScope = op.Def[op.ID, Scope]{
	Name: "scope.get", Summary: "Show one scope.", Access: op.ReadAccess,
	Read: func(r op.Reading, ref op.ID) (Scope, error) { return scopeByID(r.View, ref.ID) },
}

// ListScopesRequest chooses scopes.
type ListScopesRequest struct {
	All    bool   `json:"all,omitzero"`    // those that are no longer active too
	Limit  int    `json:"limit,omitzero"`  // zero means all
	Cursor string `json:"cursor,omitzero"` // the Next of the page before
}

var ListScopes = op.Def[ListScopesRequest, op.List[Scope]]{
	Name: "scope.list", Summary: "List who is changing which files, and the overlaps.", Access: op.ReadAccess,
	Read: func(r op.Reading, req ListScopesRequest) (op.List[Scope], error) {
		active := scope.InForce(r.View)
		scopes, all := slices.Values(active), MapOf(active)
		if req.All {
			scopes = scope.All(r.View, r.Window.After.Num(0))
		}
		return op.Page(r.Window, scopes, func(s scope.Scope) state.Key { return op.OldestFirst(s.ID) }, func(s scope.Scope) Scope { return ScopeView(s, all.Near(s, len(active))) })
	},
}
