package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/mail"
	"github.com/record/record/internal/rules/scope"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// DefaultScopeLease is how long a scope lasts, unless its claim lasts longer.
const DefaultScopeLease = 30 * time.Minute

// DeclareScopeRequest says what an actor is changing. See [Scope] for the patterns.
type DeclareScopeRequest struct {
	Paths []string      `json:"paths"`
	Not   []string      `json:"not,omitempty"` // what it leaves alone
	What  string        `json:"what"`
	Need  string        `json:"need,omitzero"`  // the scope ends with the actor's claim on this
	Lease time.Duration `json:"lease,omitzero"` // the default is [DefaultScopeLease]
	// Supersedes is a scope of the actor's that this one replaces, and whose need it inherits. The
	// default is one with the same paths.
	Supersedes string `json:"supersedes,omitzero"`
}

var declareScope = declare(operation[DeclareScopeRequest, Scope]{
	name: "scope.declare", summary: "Say which files you are changing and why, and learn of overlaps.", access: WriteAccess,
	plan: planScope,
	reply: func(v *rules.View, _ DeclareScopeRequest, events []rules.Event) (Scope, error) {
		e, _ := last[scope.Declared](events)
		return scopeByID(v, state.MakeID('s', e.Seq))
	},
})

// DeclareScope declares a scope. Overlap refuses nothing: the reply lists it, and the other actors
// get mail.
func (l *Ledger) DeclareScope(ctx context.Context, req DeclareScopeRequest) (Scope, error) {
	return declareScope.call(ctx, l, req)
}

func planScope(w writing, req DeclareScopeRequest) error {
	others := scope.InForce(&w.View)
	body := req.event(w, others)
	var known []Overlap
	if old, err := scope.Get(&w.View, body.Supersedes); err == nil {
		if known = overlapsOf(old, others); body.Need == "" && scope.CheckNeed(&w.View, w.Actor, old.Need) == nil {
			body.Need = old.Need
		}
	}
	if n, err := work.GetNeed(&w.View, body.Need); err == nil && req.Lease == 0 {
		body.Expires = max(body.Expires, n.Expires)
	}
	id := w.NextID('s')
	if err := w.Emit(body); err != nil {
		return err
	}
	for _, o := range overlapsOf(scope.Scope{Declared: body, Actor: w.Actor}, others) {
		if slices.ContainsFunc(known, func(old Overlap) bool { return old.Scope == o.Scope && old.Example == o.Example }) {
			continue
		}
		where := cmp.Or(strings.Join(o.Files, ", "), strings.Join(body.Paths, ", "))
		if err := w.Emit(mail.Sent{To: o.Actor, About: id, Text: fmt.Sprintf(
			"My scope %s overlaps your %s in %.300s. I am changing: %.300s", id, o.Scope, where, body.What)}); err != nil {
			return err
		}
	}
	return nil
}

func (req DeclareScopeRequest) event(w writing, active []scope.Scope) scope.Declared {
	body := scope.Declared{
		Paths: distinct(slices.Clone(req.Paths)), Not: distinct(slices.Clone(req.Not)), What: strings.TrimSpace(req.What),
		Need: cleanID(req.Need), Supersedes: cleanID(req.Supersedes), Expires: w.Now.Add(cmp.Or(req.Lease, DefaultScopeLease)),
	}
	for _, s := range active {
		if body.Supersedes == "" && s.Actor == w.Actor && slices.Equal(s.Paths, body.Paths) && (body.Need == "" || s.Need == "" || body.Need == s.Need) {
			body.Supersedes = s.ID
		}
	}
	return body
}

// ReleaseScopesRequest names scopes to give up.
type ReleaseScopesRequest struct {
	IDs []string `json:"ids,omitempty"` // none means all of the actor's
}

var releaseScopes = declare(operation[ReleaseScopesRequest, []Scope]{
	name: "scope.release", summary: "Give up some of your scopes, or all.", access: WriteAccess,
	plan: func(w writing, req ReleaseScopesRequest) error {
		ids := cleanIDs(req.IDs)
		for _, s := range scope.InForce(&w.View) {
			if len(req.IDs) == 0 && s.Actor == w.Actor {
				ids = append(ids, s.ID)
			}
		}
		for _, id := range ids {
			if err := w.Emit(scope.GivenUp{Scope: id}); err != nil {
				return err
			}
		}
		return nil
	},
	reply: func(v *rules.View, _ ReleaseScopesRequest, events []rules.Event) (released []Scope, _ error) {
		for _, e := range events {
			s, _ := scope.Get(v, e.Content.(scope.GivenUp).Scope)
			released = append(released, scopeView(s, nil))
		}
		return released, nil
	},
})

// ReleaseScopes gives up scopes of the actor's own.
func (l *Ledger) ReleaseScopes(ctx context.Context, req ReleaseScopesRequest) ([]Scope, error) {
	return releaseScopes.call(ctx, l, req)
}
