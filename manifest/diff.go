package manifest

import (
	"cmp"
	"path"
	"slices"
)

// A Difference is how one manifest became another. Each list is sorted by name.
type Difference struct {
	Added, Removed   []Entry
	Changed, Renamed []Pair
}

// A Pair is one file in the older and the newer manifest.
type Pair struct{ Old, New Entry }

// Empty reports whether both manifests list the same names with the same digests.
func (d *Difference) Empty() bool {
	return len(d.Added)+len(d.Removed)+len(d.Changed)+len(d.Renamed) == 0
}

// Diff compares two manifests. A name that is gone and a new name with its digest are a rename. Where
// several share a digest, those with the same last part are paired first, and the rest in order.
func Diff(older, newer *Manifest) *Difference {
	d := &Difference{Removed: sortedByName(older.Entries), Added: sortedByName(newer.Entries)}
	for _, pair := range pairUp(d, func(e Entry) Entry { return Entry{Name: e.Name} }) {
		if pair.Old.Digest != pair.New.Digest {
			d.Changed = append(d.Changed, pair)
		}
	}
	moved := pairUp(d, func(e Entry) Entry { return Entry{Name: path.Base(e.Name), Digest: e.Digest} })
	d.Renamed = slices.Concat(moved, pairUp(d, func(e Entry) Entry { return Entry{Digest: e.Digest} }))
	slices.SortFunc(d.Renamed, func(a, b Pair) int { return cmp.Compare(a.Old.Name, b.Old.Name) })
	return d
}

// pairUp takes the entries with equal keys out of Removed and Added.
func pairUp(d *Difference, key func(Entry) Entry) []Pair {
	waiting := make(map[Entry][]int, len(d.Added))
	for i, e := range d.Added {
		waiting[key(e)] = append(waiting[key(e)], i)
	}
	var pairs []Pair
	var removed, added []Entry
	taken := make([]bool, len(d.Added))
	for _, e := range d.Removed {
		queue := waiting[key(e)]
		if len(queue) == 0 {
			removed = append(removed, e)
			continue
		}
		waiting[key(e)], taken[queue[0]] = queue[1:], true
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
