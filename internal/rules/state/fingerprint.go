package state

import (
	"hash/maphash"
	"math/bits"
)

// A Fingerprint sums up a set of stored rows in any order, so two sets can be compared without looking a row of
// one up in the other. Its hashes are keyed at random in each process, so no rows can be made to collide.
type Fingerprint [1 << 14]uint64

var keySeed, valueSeed = maphash.MakeSeed(), maphash.MakeSeed()

func (f *Fingerprint) term(key, value []byte) (sum *uint64, term uint64) {
	ofKey := maphash.Bytes(keySeed, key)
	high, low := bits.Mul64(ofKey, maphash.Bytes(valueSeed, value))
	return &f[ofKey%uint64(len(f))], high ^ low
}

// Add counts a row.
func (f *Fingerprint) Add(key, value []byte) {
	sum, term := f.term(key, value)
	*sum += term
}

func (f *Fingerprint) remove(key, value []byte) {
	sum, term := f.term(key, value)
	*sum -= term
}

// Differences returns a number of rows in which the two sets differ. There may be more, but not if it is zero.
func (f *Fingerprint) Differences(other *Fingerprint) (rows int) {
	for i := range f {
		if f[i] != other[i] {
			rows++
		}
	}
	return rows
}

// AddChanges turns the fingerprint of a state's base into that of the state.
func (f *Fingerprint) AddChanges(s *State) {
	s.Pack()
	for number, table := range s.tables {
		rows, prefix := table.packedRows(), []byte(declared[number].prefix)
		stored := func(key []byte) []byte {
			whole := append(prefix, key...) //nolint:gocritic // the memory is used again for each key
			prefix = whole[:len(prefix)]
			return whole
		}
		for key, value := range entriesOf(rows.chunks...) {
			if value != nil {
				f.Add(stored(key), value)
			}
		}
		for _, replaced := range rows.stale {
			key, value := rows.entry(replaced)
			f.remove(stored(key), value)
		}
		if s.base == nil {
			continue
		}
		for key := range rows.all {
			if whole := stored(key); !s.baseLacks(number, Key(key)) {
				s.fail(s.base.Get(string(whole), func(value []byte) { f.remove(whole, value) }))
			}
		}
	}
}
