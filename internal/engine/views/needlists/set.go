package needlists

import (
	"iter"
	"math"
	"slices"
)

// A Set of seqs yields in order its members from one on.
type Set func(from uint64) iter.Seq[uint64]

// batch is the most members that are read ahead.
const batch = 128

// first returns up to a batch of the members from one seq to before another.
func (s Set) first(from, end uint64) (seqs []uint64) {
	for seq := range s(from) {
		if seq >= end {
			break
		}
		if seqs = append(seqs, seq); len(seqs) == batch {
			break
		}
	}
	return seqs
}

// Union holds the members of all the sets.
func Union(sets ...Set) Set {
	if len(sets) == 1 {
		return sets[0]
	}
	return func(from uint64) iter.Seq[uint64] {
		return func(yield func(uint64) bool) {
			for from := from; from != math.MaxUint64; {
				var all []uint64
				end := uint64(math.MaxUint64) // before which all is complete
				for _, set := range sets {
					some := set.first(from, end)
					if all = append(all, some...); len(some) == batch {
						end = some[batch-1] + 1
					}
				}
				slices.Sort(all)
				for _, seq := range slices.Compact(all) {
					if seq < end && !yield(seq) {
						return
					}
				}
				from = end
			}
		}
	}
}

// Before yields the members before a seq, the highest first. A list can only be read forward, so it
// reads stretches from that seq down: longer ones while they have few members, and shorter ones when they have many.
func (s Set) Before(end uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for end, length := end, uint64(batch-1); end > 0; {
			start := end - min(end, length)
			seqs := s.first(start, end)
			if len(seqs) == batch {
				length = (end - seqs[0]) / 2
				continue
			}
			for _, seq := range slices.Backward(seqs) {
				if !yield(seq) {
					return
				}
			}
			if end = start; len(seqs) < batch/4 {
				length *= 2
			}
		}
	}
}
