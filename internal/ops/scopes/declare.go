// Package scopes has the operations that say who is changing which files.
package scopes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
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

var DeclareScope = op.Def[DeclareScopeRequest, Scope]{
	Name: "scope.declare", Summary: "Say which files you are changing and why, and learn of overlaps.", Access: op.WriteAccess,
	Plan: planScope,
	Reply: func(v *rules.View, _ DeclareScopeRequest, events []rules.Event) (Scope, error) {
		e, _ := op.Last[scope.Declared](events)
		return scopeByID(v, state.MakeID('s', e.Seq))
	},
}

func planScope(w op.Writing, req DeclareScopeRequest) error {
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

func (req DeclareScopeRequest) event(w op.Writing, active []scope.Scope) scope.Declared {
	body := scope.Declared{
		Paths: records.Distinct(slices.Clone(req.Paths)), Not: records.Distinct(slices.Clone(req.Not)), What: strings.TrimSpace(req.What),
		Need: records.CleanID(req.Need), Supersedes: records.CleanID(req.Supersedes), Expires: w.Now.Add(cmp.Or(req.Lease, DefaultScopeLease)),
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

var ReleaseScopes = op.Def[ReleaseScopesRequest, []Scope]{
	Name: "scope.release", Summary: "Give up some of your scopes, or all.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req ReleaseScopesRequest) error {
		ids := records.CleanIDs(req.IDs)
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
	Reply: func(v *rules.View, _ ReleaseScopesRequest, events []rules.Event) (released []Scope, _ error) {
		for _, e := range events {
			s, _ := scope.Get(v, e.Content.(scope.GivenUp).Scope)
			released = append(released, ScopeView(s, nil))
		}
		return released, nil
	},
}
