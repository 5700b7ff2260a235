package scope

import (
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/glob"
	"github.com/record/record/internal/rules/work"
)

const maxPatterns = 100

// Declared makes a scope.
type Declared struct {
	Paths      []string   `json:"paths"`
	Not        []string   `json:"not,omitempty"`
	What       string     `json:"what"`
	Need       string     `json:"need,omitzero"` // the scope ends when its actor's claim on this does
	Supersedes string     `json:"supersedes,omitzero"`
	Expires    rules.Time `json:"expires"`
}

// EventType implements rules.Body.
func (Declared) EventType() string { return "scope.declared" }

// Admit implements rules.Body.
func (b Declared) Admit(c *rules.Context) error {
	if err := b.check(c.Now); err != nil {
		return err
	}
	if b.Need != "" {
		if _, err := work.Touch(c, b.Need); err != nil {
			return err
		}
		if err := CheckNeed(&c.View, c.Actor, b.Need); err != nil {
			return err
		}
	}
	s := Scope{Declared: b, ID: c.NewID('s'), Actor: c.Actor, Since: c.Now, Lease: int64(b.Expires - c.Now), Status: Active}
	if b.Supersedes != "" {
		old, err := own(c, b.Supersedes)
		if err != nil {
			return err
		}
		old.Status, old.SupersededBy = Superseded, s.ID
		save(c, old)
	}
	save(c, s)
	return nil
}

func (b Declared) check(now rules.Time) error {
	if len(b.Paths) == 0 || len(b.Paths)+len(b.Not) > maxPatterns {
		return rules.Invalid("a scope needs a path, and may have up to %d patterns", maxPatterns)
	}
	for _, pattern := range slices.Concat(b.Paths, b.Not) {
		if err := glob.Check(pattern); err != nil {
			return rules.Invalid("the pattern %.80q will not do: %v", pattern, err)
		}
	}
	if rules.Blank(b.What) {
		return rules.Invalid("a scope must say what is being changed, since that is what others are told")
	}
	if b.Expires <= now || b.Expires > now.Add(work.MaxLease) {
		return rules.Invalid("a lease must last from 1 ms to 366 days")
	}
	return nil
}

// CheckNeed refuses a need that is finished, or that another actor has claimed.
func CheckNeed(v *rules.View, name, id string) error {
	n, err := work.GetNeed(v, id)
	if err != nil {
		return err
	}
	k, _ := work.GetClaim(v, n.Claim)
	if n.Claim != "" && k.Actor != name {
		return rules.Busy("claimed", "%s is claimed by %s; declare the scope without it", n.ID, k.Actor)
	}
	if n.Claim == "" && (n.Done() || n.Status == work.Stopped) {
		return rules.Refuse(n.Status, "%s is %s already; declare the scope without it", n.ID, n.Status)
	}
	return nil
}

func own(c *rules.Context, id string) (Scope, error) {
	s, err := Get(&c.View, id)
	if err != nil {
		return s, err
	}
	if s.Actor != c.Actor {
		return s, rules.Refuse("not-yours", "%s is the scope of %s, not of %s; ask them with record ask", s.ID, s.Actor, c.Actor)
	}
	if s.Status != Active {
		return s, rules.Refuse("not-active", "%s is %s already; see: record scope list", s.ID, s.Status)
	}
	return s, nil
}

// Kept extends a scope's lease.
type Kept struct {
	Scope   string     `json:"scope"`
	Expires rules.Time `json:"expires"`
}

// EventType implements rules.Body.
func (Kept) EventType() string { return "scope.kept" }

// Admit implements rules.Body.
func (b Kept) Admit(c *rules.Context) error {
	s, err := own(c, b.Scope)
	if err != nil {
		return err
	}
	if err := actor.CheckKept(s.ID, s.Since, s.Expires, b.Expires); err != nil {
		return err
	}
	s.Expires = b.Expires
	save(c, s)
	return nil
}

// GivenUp releases a scope.
type GivenUp struct {
	Scope string `json:"scope"`
}

// EventType implements rules.Body.
func (GivenUp) EventType() string { return "scope.released" }

// Admit implements rules.Body.
func (b GivenUp) Admit(c *rules.Context) error {
	s, err := own(c, b.Scope)
	if err != nil {
		return err
	}
	s.Status = Released
	save(c, s)
	return nil
}
