package scopes

import (
	"maps"
	"slices"
	"strings"

	"github.com/record/record/internal/rules/scope"
)

// A Map finds the scopes that one may overlap, so that a list of them need not compare every pair.
type Map struct {
	all    []scope.Scope
	stems  []string         // sorted
	places map[string][]int // in all, by stem
}

// stem is text with which every path of a pattern starts. Two patterns meet only if one's stem starts the other's.
func stem(pattern string) string {
	if special := strings.IndexAny(pattern, `*?[{\`); special >= 0 {
		return pattern[:special]
	}
	return pattern
}

func MapOf(all []scope.Scope) Map {
	places := map[string][]int{}
	for place, s := range all {
		for _, pattern := range s.Paths {
			places[stem(pattern)] = append(places[stem(pattern)], place)
		}
	}
	return Map{all, slices.Sorted(maps.Keys(places)), places}
}

// Near returns those of the map's first scopes that s may overlap, in their order.
func (m Map) Near(s scope.Scope, first int) (near []scope.Scope) {
	var places []int
	for _, pattern := range s.Paths {
		own := stem(pattern)
		for shorter := range len(own) {
			places = append(places, m.places[own[:shorter]]...)
		}
		for at, _ := slices.BinarySearch(m.stems, own); at < len(m.stems) && strings.HasPrefix(m.stems[at], own); at++ {
			places = append(places, m.places[m.stems[at]]...)
		}
	}
	slices.Sort(places)
	for _, place := range slices.Compact(places) {
		if place < first {
			near = append(near, m.all[place])
		}
	}
	return near
}
