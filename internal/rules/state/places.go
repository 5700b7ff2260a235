package state

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
)

var (
	seed    = maphash.MakeSeed()
	idSalts = [2]uint64{maphash.String(seed, "a"), maphash.String(seed, "b") | 1}
)

// hashOf has 28 bits. A lookup computes it once, for the recent rows and the packed ones.
func hashOf(k Key) uint64 {
	switch len(k) {
	case 0:
		return 0
	case stemSize:
		// The ids of events that are close get slots that are close, so a replay seldom waits for memory.
		const near = 0xf << 8
		id := binary.BigEndian.Uint64([]byte(k))
		high, low := bits.Mul64(id&^near^idSalts[0], idSalts[1])
		return (high^low)*0x9e3779b97f4a7c15>>placeBits ^ id&near>>8
	}
	return maphash.String(seed, string(k)) >> placeBits
}

// places finds a table's recent rows. A slot has a key's hash, and the row's place from 1.
type places []slot

const placeMask = 1<<placeBits - 1

// add puts a place that is not there yet. The table must have room.
func (p places) add(hash uint64, place int) {
	for i := hash; ; i++ {
		if s := &p[i&uint64(len(p)-1)]; *s == 0 {
			*s = slot(hash<<placeBits | uint64(place+1))
			return
		}
	}
}

// dropLast takes out the place that was added last, which no other has had to step over.
func (p places) dropLast(hash uint64, place int) {
	for i := hash; ; i++ {
		if s := &p[i&uint64(len(p)-1)]; *s&placeMask == slot(place+1) {
			*s = 0
			return
		}
	}
}

// A keyStore copies the keys of recent rows, so that those of callers can stay on their stacks.
type keyStore []byte

func (s *keyStore) copyOf(k Key) Key {
	if len(k) > cap(*s)-len(*s) {
		*s = make([]byte, 0, max(len(k), min(2*cap(*s)+64, 64<<10)))
	}
	start := len(*s)
	*s = append(*s, k...)
	return KeyOf((*s)[start:]) // these bytes stay until the row is packed
}
