package state

import (
	"encoding/binary"
	"maps"
	"slices"
	"sync"
)

// byName lists the tables' numbers, which depend on the program, in an order that does not.
var byName = sync.OnceValue(func() (numbers []int) {
	for _, name := range slices.Sorted(maps.Keys(numberOf)) {
		numbers = append(numbers, numberOf[name])
	}
	return numbers
})

// AppendChanges packs the changes since the base, and encodes the last of each row for [State.LoadChanges]: a
// table's place by name, and a key and a value as they are packed.
func (s *State) AppendChanges(b []byte) []byte {
	s.Pack()
	for place, number := range byName() {
		for key, value := range s.tables[number].packedRows().all {
			b = appendEntry(binary.AppendUvarint(b, uint64(place)), Key(key), value)
		}
	}
	return b
}

// LoadChanges gives a state with no changes those of another on the same base. If it reports that they are
// malformed, the state is of no use until it is rebased.
func (s *State) LoadChanges(b []byte) bool {
	s.Rebase(s.base)
	for d := (decoder{rest: b}); len(d.rest) > 0; {
		table, key := d.number(), d.bytes(d.number())
		var value []byte
		if sizeOrDeleted := d.number(); sizeOrDeleted > 0 {
			value = d.bytes(sizeOrDeleted - 1)
		}
		if d.failed || table >= uint64(len(s.tables)) {
			return false
		}
		s.tables[byName()[table]].packedRows().put(Key(key), hashOf(Key(key)), value)
	}
	s.Pack()
	return true
}
