// Package lowerhex reads the one spelling that a hash has in the chain.
package lowerhex

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
)

const (
	ones  = 0x0101010101010101
	highs = 0x80 * ones
)

// Decode reads 64 lower-case hex digits. An event has up to five hashes, so it takes eight digits at once.
func Decode(hash *[32]byte, text []byte) error {
	if len(text) == hex.EncodedLen(len(hash)) {
		good := uint64(highs)
		for i := 0; i < len(hash); i += 4 {
			w := binary.LittleEndian.Uint64(text[2*i:])
			letters := between(w, 'a', 'f')
			good &= (between(w, '0', '9') | letters) &^ w
			nibbles := w&(0x0f*ones) + 9*(letters>>7)
			pairs := (nibbles<<4 | nibbles>>8) & 0x00ff00ff00ff00ff
			pairs = (pairs | pairs>>8) & 0x0000ffff0000ffff
			binary.LittleEndian.PutUint32(hash[i:], uint32(pairs|pairs>>16))
		}
		if good == highs {
			return nil
		}
	}
	return fmt.Errorf("%.80q is not 64 lower-case hex digits", string(text))
}

// between sets the high bit of each byte of w that is in a range. The bytes must be ASCII.
func between(w, low, high uint64) uint64 {
	return (w + (0x80-low)*ones) &^ (w + (0x7f-high)*ones) & highs
}
