package scope_test

import (
	"slices"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/scope"
)

func TestVerifyRefusesForgedScopes(t *testing.T) {
	now := rules.At(new(ledgertest.Clock).Now())
	declared := func(change func(*scope.Declared)) scope.Declared {
		b := scope.Declared{Paths: []string{"api/**"}, What: "the routes", Expires: now.Add(time.Hour)}
		change(&b)
		return b
	}
	type change = []rules.Body
	for _, c := range []struct {
		fault, actor string
		bodies       change
	}{
		{"", "ben", change{declared(func(b *scope.Declared) { b.Need = "n2" })}},
		{"", "ana", change{scope.Kept{Scope: "s7", Expires: now.Add(8 * time.Hour)}, declared(func(b *scope.Declared) { b.Supersedes = "s7" })}},

		{"needs a path", "ana", change{declared(func(b *scope.Declared) { b.Paths = nil })}},
		{"up to 100 patterns", "ana", change{declared(func(b *scope.Declared) { b.Not = slices.Repeat([]string{"x"}, 100) })}},
		{"will not do", "ana", change{declared(func(b *scope.Declared) { b.Not = []string{"../x"} })}},
		{"must say what", "ana", change{declared(func(b *scope.Declared) { b.What = " " })}},
		{"a lease must last", "ana", change{declared(func(b *scope.Declared) { b.Expires = now })}},
		{"a lease must last", "ana", change{declared(func(b *scope.Declared) { b.Expires = now.Add(367 * 24 * time.Hour) })}},
		{`no need "n99"`, "ana", change{declared(func(b *scope.Declared) { b.Need = "n99" })}},
		{"is claimed by ben", "ana", change{declared(func(b *scope.Declared) { b.Need = "n2" })}},
		{"is fulfilled already", "ana", change{declared(func(b *scope.Declared) { b.Need = "n4" })}},
		{"the scope of ana", "ben", change{declared(func(b *scope.Declared) { b.Supersedes = "s7" })}},

		{`no scope "s99"`, "ana", change{scope.GivenUp{Scope: "s99"}}},
		{"the scope of ana", "ben", change{scope.GivenUp{Scope: "s7"}}},
		{"is released already", "ana", change{scope.GivenUp{Scope: "s7"}, scope.Kept{Scope: "s7", Expires: now.Add(2 * time.Hour)}}},
		{"can only move the end", "ana", change{scope.Kept{Scope: "s7", Expires: now.Add(time.Hour)}}},
		{"can only move the end", "ana", change{scope.Kept{Scope: "s7", Expires: now.Add(9 * time.Hour)}}},
	} {
		t.Run(c.fault, func(t *testing.T) {
			// n2 is claimed by ben, n4 is fulfilled, and s7 is ana's.
			l := ledgertest.New(t)
			l.By("ben").Take(l.Post("routes"))
			l.Fulfil(l.Take(l.Post("schema")), "done")
			l.Forge(declared(func(*scope.Declared) {}))
			if l.By(c.actor).Forge(c.bodies...); c.fault == "" {
				l.WantSound()
			} else {
				l.WantFault(c.fault)
			}
		})
	}
}
