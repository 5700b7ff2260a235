package state

import "slices"

// A Journal is changed rows in the order in which they were packed, so a later one replaces an
// earlier one. It never changes, and may be read while its state does.
type Journal []run

type run struct {
	prefix  string
	entries []byte
}

// Drain packs the changes, and returns those since the base or the last Drain. They fit only a store
// that is exactly at that point, since rows that came and went may be left out.
func (s *State) Drain() (changes Journal) {
	s.Pack()
	for number, table := range s.tables {
		for _, entries := range table.packedRows().drain() {
			changes = append(changes, run{declared[number].prefix, entries})
		}
	}
	s.sent, s.effort = s.size, 0
	return changes
}

// Undrained is about how many bytes the next Drain would return.
func (s *State) Undrained() int { return s.size - s.sent }

// Shed frees the rows that were drained, given a base that is exactly the old one with them applied.
func (s *State) Shed(base Base) {
	s.Pack()
	known, effort, old := s.known, s.effort, slices.Clone(s.tables)
	if s.base == nil && known == nil && s.PackedRows() >= rowsWorthAFilter {
		known = newFilter(0)
	}
	s.Rebase(base)
	s.known, s.effort = known, effort
	for number, table := range old {
		drained, fresh := table.packedRows().split()
		if known != nil {
			known.learnAll(number, drained)
		}
		kept := s.tables[number].packedRows()
		for key, value := range entriesOf(fresh...) {
			kept.put(Key(key), hashOf(Key(key)), value)
		}
		s.size += kept.size
	}
}
