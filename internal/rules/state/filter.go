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
// lookups are for keys that must not exist yet, and it answers those without the store.
type filter struct {
	past  [][]byte // for each table, the first key after all of its own. New ids lie beyond.
	words []uint64 // a Bloom filter with four bits in one word for each key
}

// newFilter has a word for each event, which makes about four keys, and room for a chain to grow.
func newFilter(events uint64) *filter {
	return &filter{past: make([][]byte, len(declared)), words: make([]uint64, max(events, 1<<21))}
}

func inTable(table int, hash uint64) uint64 { return hash + uint64(table)*0x9e3779b97f4a7c15 }

func (f *filter) place(h uint64) (word *uint64, bits uint64) {
	return &f.words[uint64(uint32(h))*uint64(len(f.words))>>32], 1<<(h>>58) | 1<<(h>>52&63) | 1<<(h>>46&63) | 1<<(h>>40&63)
}

// A lesson is keys to learn. Their bits are set together, so that the processor waits for many cache misses at once.
type lesson struct {
	*filter
	hashes []uint64
}

func (f *filter) newLesson() lesson { return lesson{f, make([]uint64, 0, 256)} }

func (l *lesson) add(table int, key []byte) {
	if string(key) >= string(l.past[table]) {
		l.past[table] = append(append(l.past[table][:0], key...), 0)
	}
	l.hashes = append(l.hashes, inTable(table, maphash.Bytes(seed, key)))
	if len(key) > stemSize && declared[table].listed {
		l.hashes = append(l.hashes, inTable(table, maphash.Bytes(seed, key[:stemSize])))
	}
	if len(l.hashes)+2 > cap(l.hashes) {
		l.learn()
	}
}

func (l *lesson) learn() {
	for _, hash := range l.hashes {
		word, bits := l.place(hash)
		*word |= bits
	}
	l.hashes = l.hashes[:0]
}

func (f *filter) learnAll(table int, runs [][]byte) {
	l := f.newLesson()
	for key, value := range entriesOf(runs...) {
		if value != nil {
			l.add(table, key)
		}
	}
	l.learn()
}

func (f *filter) beyond(table int, k Key) bool { return string(k) >= string(f.past[table]) }

func (s *State) baseLacksTable(table int) bool {
	return s.base == nil || (s.known != nil && len(s.known.past[table]) == 0)
}

// baseLacksAll reports that the base surely has no row of a list under a prefix.
func (s *State) baseLacksAll(table int, prefix Key) bool {
	if s.base == nil || s.known == nil {
		return s.base == nil
	}
	return s.known.beyond(table, prefix) || (len(prefix) >= stemSize && s.baseLacks(table, prefix[:stemSize]))
}

// baseLacks reports that the base surely has no such row.
func (s *State) baseLacks(table int, k Key) bool {
	if s.base == nil || s.known == nil {
		return s.base == nil
	}
	if s.known.beyond(table, k) {
		return true
	}
	word, bits := s.known.place(inTable(table, maphash.String(seed, string(k))))
	return *word&bits != bits
}

// HasLearnt reports whether the state knows every key of its base.
func (s *State) HasLearnt() bool { return s.known != nil }

// Learn reads every key of the base, ahead of a replay that is long enough to repay that, in a chain
// of that many events.
func (s *State) Learn(events uint64) {
	if s.known != nil {
		return
	}
	s.known = newFilter(events)
	if s.base != nil {
		l := s.known.newLesson()
		defer l.learn()
		s.fail(s.base.Scan("\x00", "\xff", func(key string, _ []byte) bool {
			name, rest, _ := strings.Cut(key, ":")
			if table, ok := numberOf[name]; ok {
				l.add(table, []byte(rest))
			}
			return true
		}))
	}
}
