// Package lowerhex reads the one spelling that a hash has in the chain.
package lowerhex

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
)

// Of the hex digits, only A to F lack this bit.
const notUpper = 0x2020202020202020

// Decode reads 64 lower-case hex digits.
func Decode(hash *[32]byte, text []byte) error {
	if len(text) == hex.EncodedLen(len(hash)) {
		cases := uint64(notUpper)
		for i := 0; i < len(text); i += 8 {
			cases &= binary.LittleEndian.Uint64(text[i:])
		}
		if _, err := hex.Decode(hash[:], text); err == nil && cases == notUpper {
			return nil
		}
	}
	return fmt.Errorf("%.80q is not 64 lower-case hex digits", string(text))
}
