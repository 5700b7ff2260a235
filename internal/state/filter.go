package state

import (
	"hash/maphash"
	"strings"
)

// A fold of this many rows is taken for the start of a replay from the first event.
const rowsWorthAFilter = 50_000

// The first bytes of a key, as many as an id has, are its stem.
const stemSize = 8

// A filter knows every key of the base, for as long as one state alone folds into it. Most of a replay's
// lookups are for keys that must not exist yet, and it answers those without the store. It is a
// Bloom filter with four bits in one word for each key.
type filter []uint64

// newFilter has a word for each event, which makes about four keys, and room for a chain to grow.
func newFilter(events uint64) filter { return make(filter, max(events, 1<<21)) }

func (f filter) place(table string, k Key) (word *uint64, bits uint64) {
	h := 3*maphash.String(seed, table) ^ maphash.String(seed, string(k))
	return &f[h%uint64(len(f))], 1<<(h>>58) | 1<<(h>>52&63) | 1<<(h>>46&63) | 1<<(h>>40&63)
}

func (f filter) learn(table string, k Key) {
	word, bits := f.place(table, k)
	*word |= bits
	if len(k) > stemSize {
		f.learn(table, k[:stemSize])
	}
}

// baseLacksAll reports that the base surely has no row under a prefix.
func (s *State) baseLacksAll(table string, prefix Key) bool {
	return s.base == nil || (len(prefix) >= stemSize && s.baseLacks(table, prefix[:stemSize]))
}

// baseLacks reports that the base surely has no such row.
func (s *State) baseLacks(table string, k Key) bool {
	if s.base == nil || s.known == nil {
		return s.base == nil
	}
	word, bits := s.known.place(table, k)
	return *word&bits != bits
}

// Learn reads every key of the base, ahead of a replay that is long enough to repay that, in a chain
// of that many events.
func (s *State) Learn(events uint64) {
	if s.known != nil {
		return
	}
	s.known = newFilter(events)
	if s.base != nil {
		s.fail(s.base.Scan("\x00", "\xff", func(key string, _ []byte) bool {
			table := key[:strings.IndexByte(key, ':')+1]
			s.known.learn(table, Key(key[len(table):]))
			return true
		}))
	}
}

// Folded is Rebase for a base that is exactly the old one with the changes applied.
func (s *State) Folded(base Base) {
	s.Pack()
	known := s.known
	if s.base == nil && known == nil && s.PackedRows() >= rowsWorthAFilter {
		known = newFilter(0)
	}
	if known != nil {
		for number, table := range s.tables {
			for _, chunk := range table.packedRows().chunks {
				for key := range entriesOf(chunk) {
					known.learn(declared[number].prefix, Key(key))
				}
			}
		}
	}
	s.Rebase(base)
	s.known = known
}
