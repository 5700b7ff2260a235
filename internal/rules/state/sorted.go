package state

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// Size is about the bytes of the journal's rows.
func (j Journal) Size() (size int) {
	for _, run := range j {
		size += len(run.entries)
	}
	return size
}

// ByTable parts the journal into one for each table, in the order of their stored keys.
func (j Journal) ByTable() (tables []Journal) {
	j = slices.Clone(j)
	slices.SortStableFunc(j, func(a, b run) int { return cmp.Compare(a.prefix, b.prefix) })
	for len(j) > 0 {
		end := 1
		for end < len(j) && j[end].prefix == j[0].prefix {
			end++
		}
		tables, j = append(tables, j[:end:end]), j[end:]
	}
	return tables
}

// Rows yields each stored key once, in order, with its last value, which is nil if the row is deleted. A key
// is valid only during the call.
func (j Journal) Rows(yield func(key, value []byte) bool) {
	for _, table := range j.ByTable() {
		stored := []byte(table[0].prefix)
		prefix, entries := len(stored), table.entries()
		table.sort(entries, 0)
		for _, e := range entries {
			if e.at == replacedEntry {
				continue
			}
			key, value := table.entry(e)
			if stored = append(stored[:prefix], key...); !yield(stored, value) {
				return
			}
		}
	}
}

// A sortEntry stands for a row while it is sorted, so that a comparison reads no other memory.
type sortEntry struct {
	part uint64 // eight bytes of the key
	at   uint64 // the run, and the offset in it
}

const replacedEntry = 1<<64 - 1

func (j Journal) entry(e sortEntry) (key, value []byte) {
	key, value, _ = cutEntry(j[e.at>>32].entries[uint32(e.at):])
	return key, value
}

func (j Journal) entries() (entries []sortEntry) {
	for i, run := range j {
		for rest := run.entries; len(rest) > 0; _, _, rest = cutEntry(rest) {
			entries = append(entries, sortEntry{at: uint64(i)<<32 | uint64(len(run.entries)-len(rest))})
		}
	}
	return entries
}

// sort orders entries whose keys agree before an offset, and marks those that a later one replaces.
func (j Journal) sort(entries []sortEntry, offset int) {
	ended := true
	for i, e := range entries {
		var part [8]byte
		key, _ := j.entry(e)
		if len(key) > offset {
			ended = false
			copy(part[:], key[offset:])
		}
		entries[i].part = binary.BigEndian.Uint64(part[:])
	}
	if ended {
		// The keys differ at most in how many zeros they end with.
		for i, e := range entries {
			key, _ := j.entry(e)
			entries[i].part = uint64(len(key))
		}
	}
	slices.SortFunc(entries, func(a, b sortEntry) int {
		if a.part < b.part || a.part == b.part && a.at < b.at {
			return -1
		}
		return 1
	})
	for len(entries) > 0 {
		equal := 1
		for equal < len(entries) && entries[equal].part == entries[0].part {
			equal++
		}
		if ended {
			for i := range equal - 1 {
				entries[i].at = replacedEntry
			}
		} else if equal > 1 {
			j.sort(entries[:equal], offset+8)
		}
		entries = entries[equal:]
	}
}
