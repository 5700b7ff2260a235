package scopes

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/record/record/internal/rules/scope"
)

func scopeOf(number int, paths ...string) scope.Scope {
	s := scope.Scope{ID: fmt.Sprint("s", number), Actor: fmt.Sprint("actor", number)}
	s.Paths = paths
	return s
}

func TestAMapMissesNoOverlap(t *testing.T) {
	random, names := rand.New(rand.NewPCG(1, 22)), []string{"a", "a", "ab", "b", "*", "**", "a*", "?b", "[ab]", "{a,b}", "a{,b}", `\a`}
	pattern := func() string {
		parts := make([]string, 1+random.IntN(3))
		for i := range parts {
			parts[i] = names[random.IntN(len(names))]
		}
		return strings.Join(parts, "/")
	}
	var all []scope.Scope
	for i := range 60 {
		all = append(all, scopeOf(i, []string{pattern(), pattern()}[:1+i%2]...))
	}
	m, met := MapOf(all), 0
	for i, s := range all {
		want := overlapsOf(s, all[:i])
		if got := overlapsOf(s, m.Near(s, i)); !reflect.DeepEqual(got, want) {
			t.Errorf("%v overlaps %v, and the map gave %v", s.Paths, want, got)
		}
		met += len(want)
	}
	if met == 0 {
		t.Error("no two scopes overlapped")
	}
}

func TestScopesInOtherFoldersAreNotCompared(t *testing.T) {
	var all []scope.Scope
	for i := range 200 {
		all = append(all, scopeOf(i, fmt.Sprintf("src/%d/**", i)))
	}
	if near := MapOf(all).Near(all[1], len(all)); len(near) != 1 {
		t.Errorf("%d scopes are near %v; want only its own", len(near), all[1].Paths)
	}
}
