package manifest

import (
	"cmp"
	"path"
	"slices"
	"sync"
)

// A Difference is how one manifest became another. Each list is sorted by name.
type Difference struct {
	Added, Removed   []Entry
	Changed, Renamed []Pair
	// Incomparable holds the files whose digests do not tell whether they changed, because the
	// manifests hash them in different ways.
	Incomparable []Pair
}

// A Pair is one file in the older and the newer manifest.
type Pair struct{ Old, New Entry }

// Empty reports whether both manifests list the same names with the same digests.
func (d *Difference) Empty() bool {
	return len(d.Added)+len(d.Removed)+len(d.Changed)+len(d.Renamed)+len(d.Incomparable) == 0
}

// Diff compares two manifests. A name that is gone and a new name with its digest are a rename. Where
// several share a digest, those with the same last part are paired first, and the rest in order.
func Diff(older, newer *Manifest) *Difference {
	d := &Difference{Removed: sortedByName(older.settled(newer.lister())), Added: sortedByName(newer.settled(older.lister()))}
	for _, pair := range pairUp(d, func(e Entry) (likeness, bool) { return likeness{name: e.Name}, true }) {
		switch same, known := pair.compare(); {
		case !known:
			d.Incomparable = append(d.Incomparable, pair)
		case !same:
			d.Changed = append(d.Changed, pair)
		}
	}
	for _, keepsName := range []bool{true, false} {
		for _, a := range algorithmsOf(d.Removed) {
			d.Renamed = append(d.Renamed, pairUp(d, func(e Entry) (key likeness, ok bool) {
				if key.sum, ok = find(e.All(), a); keepsName {
					key.name = path.Base(e.Name)
				}
				return key, ok
			})...)
		}
	}
	slices.SortFunc(d.Renamed, func(a, b Pair) int { return cmp.Compare(a.Old.Name, b.Old.Name) })
	return d
}

// lister returns a function that reports whether m lists a name.
func (m *Manifest) lister() func(name string) bool {
	names := sync.OnceValue(func() map[string]bool {
		names := make(map[string]bool, len(m.Entries))
		for _, e := range m.Entries {
			names[e.Name] = true
		}
		return names
	})
	return func(name string) bool { return names()[name] }
}

// compare says whether a file is the same, and whether the digests tell.
func (p Pair) compare() (same, known bool) {
	for _, old := range p.Old.All() {
		if sum, ok := find(p.New.All(), old.Algorithm); ok && sum != old {
			return false, p.Old.Universal == p.New.Universal
		} else if ok {
			known = true
		}
	}
	return known, known
}

func algorithmsOf(entries []Entry) (used []Algorithm) {
	for _, e := range entries {
		for _, sum := range e.All() {
			if !slices.Contains(used, sum.Algorithm) {
				used = append(used, sum.Algorithm)
			}
		}
	}
	return used
}

// A likeness is what two entries must share to be one file.
type likeness struct {
	name string
	sum  Checksum
}

// pairUp takes the entries with equal keys out of Removed and Added.
func pairUp(d *Difference, key func(Entry) (likeness, bool)) []Pair {
	waiting := make(map[likeness][]int, len(d.Added))
	for i, e := range d.Added {
		if k, ok := key(e); ok {
			waiting[k] = append(waiting[k], i)
		}
	}
	var pairs []Pair
	var removed, added []Entry
	taken := make([]bool, len(d.Added))
	for _, e := range d.Removed {
		k, ok := key(e)
		queue := waiting[k]
		if !ok || len(queue) == 0 {
			removed = append(removed, e)
			continue
		}
		waiting[k], taken[queue[0]] = queue[1:], true
		pairs = append(pairs, Pair{e, d.Added[queue[0]]})
	}
	for i, e := range d.Added {
		if !taken[i] {
			added = append(added, e)
		}
	}
	d.Removed, d.Added = removed, added
	return pairs
}

func sortedByName(entries []Entry) []Entry {
	return slices.SortedFunc(slices.Values(entries), func(a, b Entry) int { return cmp.Compare(a.Name, b.Name) })
}
