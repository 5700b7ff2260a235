package state

import (
	"hash/maphash"
	"strings"
)

// A fold of this many rows is taken for the start of a replay from the first event.
const rowsWorthAFilter = 50_000

// A filter knows every key of the base, for as long as one state alone folds into it. Most of a replay's
// lookups are for keys that must not exist yet, and it answers those without the store. It is a
// Bloom filter of 16 MiB with four bits in one word for each key.
type filter struct {
	seed  maphash.Seed
	words [1 << 21]uint64
}

func (f *filter) place(key string) (word *uint64, bits uint64) {
	h := maphash.String(f.seed, key)
	return &f.words[h%uint64(len(f.words))], 1<<(h>>58) | 1<<(h>>52&63) | 1<<(h>>46&63) | 1<<(h>>40&63)
}

func (f *filter) learn(key string) {
	word, bits := f.place(key)
	*word |= bits
	if start, ok := stem(key); ok {
		word, bits = f.place(start)
		*word |= bits
	}
}

// stem returns a key's table and first eight bytes, the length of an id.
func stem(key string) (string, bool) {
	end := strings.IndexByte(key, ':') + 1 + 8
	return key[:min(end, len(key))], end <= len(key)
}

// baseLacksAll reports that the base surely has no row under a prefix.
func (s *State) baseLacksAll(prefix string) bool {
	start, ok := stem(prefix)
	return s.base == nil || (ok && s.baseLacks(start))
}

// baseLacks reports that the base surely has no such row.
func (s *State) baseLacks(key string) bool {
	if s.base == nil || s.known == nil {
		return s.base == nil
	}
	word, bits := s.known.place(key)
	return *word&bits != bits
}

// Learn reads every key of the base, ahead of a replay that is long enough to repay that.
func (s *State) Learn() {
	if s.known != nil {
		return
	}
	s.known = &filter{seed: maphash.MakeSeed()}
	if s.base != nil {
		s.fail(s.base.Scan("\x00", "\xff", func(key string, _ []byte) bool {
			s.known.learn(key)
			return true
		}))
	}
}

// Folded is Rebase for a base that is exactly the old one with the changes applied.
func (s *State) Folded(base Base) {
	known := s.known
	if s.base == nil && known == nil && len(s.changed) >= rowsWorthAFilter {
		known = &filter{seed: maphash.MakeSeed()}
	}
	for key, value := range s.changed {
		if known != nil && value != nil {
			known.learn(key)
		}
	}
	s.Rebase(base)
	s.known = known
}
