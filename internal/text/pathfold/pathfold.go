// Package pathfold sorts many file names into a few piles that a person can name.
package pathfold

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A Pile is some of the names. One of a single name has that name.
type Pile struct {
	// Name is a folder with its slash, or a pattern such as */qc.txt.
	Name string
	// Members are places in the list of names, in order.
	Members []int
}

// Fold returns piles in the order of their first members. A folder becomes one pile if it would
// otherwise give more than few. If more than most are left, names that are alike are folded too.
func Fold(names []string, few, most int) []Pile {
	all := make([]int, len(names))
	for i := range all {
		all[i] = i
	}
	f := folder{names, few}
	piles := f.within("", all)
	for _, likeness := range []func(string) string{path.Base, path.Ext, func(string) string { return "*" }} {
		if len(piles) > most {
			piles = f.merge(piles, likeness)
		}
	}
	slices.SortFunc(piles, func(a, b Pile) int { return cmp.Compare(a.Members[0], b.Members[0]) })
	return piles
}

type folder struct {
	names []string
	few   int
}

// within folds the names under a folder.
func (f folder) within(dir string, members []int) (piles []Pile) {
	var order []string
	below := map[string][]int{}
	for _, i := range members {
		next, rest, _ := strings.Cut(f.names[i][len(dir):], "/")
		if rest == "" {
			piles = append(piles, Pile{f.names[i], []int{i}})
			continue
		}
		if below[next] == nil {
			order = append(order, next)
		}
		below[next] = append(below[next], i)
	}
	for _, next := range order {
		sub := dir + next + "/"
		inner := f.within(sub, below[next])
		// The slashes of an address such as s3://bucket make no folder.
		if len(inner) > f.few && next != "" && !strings.HasSuffix(next, ":") {
			inner = []Pile{{sub, below[next]}}
		}
		piles = append(piles, inner...)
	}
	return piles
}

// merge joins piles whose names are alike, where there are more than a few.
func (f folder) merge(piles []Pile, likeness func(name string) string) (merged []Pile) {
	var order []string
	alike := map[string][]Pile{}
	for _, p := range piles {
		key := likeness(p.Name)
		if alike[key] == nil {
			order = append(order, key)
		}
		alike[key] = append(alike[key], p)
	}
	for _, key := range order {
		if len(alike[key]) <= f.few || key == "" {
			merged = append(merged, alike[key]...)
			continue
		}
		var members []int
		var names []string
		for _, p := range alike[key] {
			members, names = append(members, p.Members...), append(names, p.Name)
		}
		slices.Sort(members)
		merged = append(merged, Pile{Pattern(names), members})
	}
	return merged
}

// Pattern returns what some names start and end with, around a star. It keeps words and numbers whole.
func Pattern(names []string) string {
	start, end, shortest := names[0], names[0], len(names[0])
	for _, name := range names {
		for !strings.HasPrefix(name, start) {
			start = start[:len(start)-1]
		}
		for !strings.HasSuffix(name, end) {
			end = end[1:]
		}
		shortest = min(shortest, len(name))
	}
	if !slices.ContainsFunc(names, func(name string) bool { return name != start }) {
		return start
	}
	const breaks = " /._-:"
	if word := strings.TrimRight(start, "0123456789"); strings.ContainsAny(names[0][len(word):min(len(word)+1, len(names[0]))], "0123456789") {
		start = word
	} else {
		start = start[:strings.LastIndexAny(start, breaks)+1]
	}
	end = end[max(0, len(start)+len(end)-shortest):]
	if at := strings.IndexAny(end, breaks); at >= 0 {
		return start + "*" + end[at:]
	}
	return start + "*"
}
