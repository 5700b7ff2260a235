package state

import (
	"encoding/binary"
	"iter"
	"slices"
)

// packed is a hash table of encoded rows with no pointers for the garbage collector to follow.
type packed struct {
	slots  []slot   // open addressing, at most three quarters full
	chunks [][]byte // of entries: a key and a value, each after its length
	stale  []slot   // the entries with a value that later ones replaced
	count  int      // of keys
	live   int      // of keys that are not deleted
	size   int      // in bytes, with entries that were replaced

	drainedChunks, drainedBytes int
	warmed                      slot // keeps the compiler from dropping warm's reads
}

// A slot is 28 bits of a key's hash, the number of a chunk from 1, and an offset in it. Zero is empty.
type slot uint64

const (
	offsetBits = 20
	placeBits  = 36
	fullChunk  = 1 << offsetBits
	firstChunk = 1 << 10
)

func (s slot) hash() uint64 { return uint64(s) >> placeBits }

func (p *packed) entry(s slot) (key, value []byte) {
	place := s & placeMask
	key, value, _ = cutEntry(p.chunks[place>>offsetBits-1][place%fullChunk:])
	return key, value
}

// cutEntry returns nil for the value of a deleted row.
func cutEntry(data []byte) (key, value, rest []byte) {
	size, n := binary.Uvarint(data)
	key, data = data[n:][:size], data[n:][size:]
	if size, n = binary.Uvarint(data); size > 0 {
		value = data[n:][:size-1]
	}
	return key, value, data[n+len(value):]
}

func entriesOf(runs ...[]byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		for _, rest := range runs {
			for len(rest) > 0 {
				var key, value []byte
				if key, value, rest = cutEntry(rest); !yield(key, value) {
					return
				}
			}
		}
	}
}

// split returns the entries from before the last drain, and those since.
func (p *packed) split() (drained, fresh [][]byte) {
	if len(p.chunks) == 0 {
		return nil, nil
	}
	at := p.drainedChunks
	drained = append(slices.Clone(p.chunks[:at]), p.chunks[at][:p.drainedBytes])
	return drained, append([][]byte{p.chunks[at][p.drainedBytes:]}, p.chunks[at+1:]...)
}

// drain returns the entries that were added since its last call.
func (p *packed) drain() [][]byte {
	_, fresh := p.split()
	if len(fresh) > 0 {
		p.drainedChunks, p.drainedBytes = len(p.chunks)-1, len(p.chunks[len(p.chunks)-1])
	}
	return fresh
}

// probe returns the slot that holds a key, or the empty one where it belongs.
func (p *packed) probe(k Key, hash uint64) *slot {
	for i := hash; ; i++ {
		s := &p.slots[i&uint64(len(p.slots)-1)]
		if *s == 0 {
			return s
		}
		if s.hash() == hash {
			if key, _ := p.entry(*s); string(key) == string(k) {
				return s
			}
		}
	}
}

// warm reads the slots of some hashes in a tight loop, in which the processor waits for many cache
// misses at once.
func (p *packed) warm(hashes []uint32) {
	if p.count == 0 {
		return
	}
	var all slot
	for _, hash := range hashes {
		all ^= p.slots[int(hash)&(len(p.slots)-1)]
	}
	p.warmed = all
}

func (p *packed) get(k Key, hash uint64) (value []byte, found bool) {
	if p.count == 0 {
		return nil, false
	}
	s := p.probe(k, hash)
	if *s == 0 {
		return nil, false
	}
	_, value = p.entry(*s)
	return value, true
}

func (p *packed) put(k Key, hash uint64, value []byte) {
	if 4*p.count >= 3*len(p.slots) {
		p.grow()
	}
	s := p.probe(k, hash)
	if *s == 0 {
		p.count++
	} else if _, old := p.entry(*s); old != nil {
		p.live, p.stale = p.live-1, append(p.stale, *s)
	}
	if value != nil {
		p.live++
	}
	chunk := p.room(len(k) + len(value) + 2*binary.MaxVarintLen32)
	*s = slot(hash<<placeBits | uint64(len(p.chunks))<<offsetBits | uint64(len(*chunk)))
	*chunk = appendEntry(*chunk, k, value)
}

func appendEntry(b []byte, k Key, value []byte) []byte {
	if b = append(binary.AppendUvarint(b, uint64(len(k))), k...); value == nil {
		return append(b, 0)
	}
	return append(binary.AppendUvarint(b, uint64(len(value))+1), value...)
}

// room returns the last chunk, which has that many bytes free at an offset that a slot can hold.
func (p *packed) room(size int) *[]byte {
	next := firstChunk
	if len(p.chunks) > 0 {
		last := &p.chunks[len(p.chunks)-1]
		if len(*last)+size <= min(cap(*last), fullChunk) {
			return last
		}
		next = min(2*cap(*last), fullChunk)
	}
	next = max(next, size)
	p.chunks, p.size = append(p.chunks, make([]byte, 0, next)), p.size+next
	return &p.chunks[len(p.chunks)-1]
}

func (p *packed) grow() {
	old := p.slots
	p.slots = make([]slot, max(2*len(old), 16))
	p.size += 8 * (len(p.slots) - len(old))
	mask := uint64(len(p.slots) - 1)
	for _, s := range old {
		if s == 0 {
			continue
		}
		i := s.hash() & mask
		for p.slots[i] != 0 {
			i = (i + 1) & mask
		}
		p.slots[i] = s
	}
}

// all yields each key once, with nil for the value of a deleted row.
func (p *packed) all(yield func(key, value []byte) bool) {
	for _, s := range p.slots {
		if s != 0 && !yield(p.entry(s)) {
			return
		}
	}
}
