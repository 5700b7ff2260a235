package chain

import (
	"encoding/hex"
	"fmt"

	"github.com/zeebo/blake3"
)

// A Hash is a BLAKE3 hash. Its text form is 64 lower-case hex digits.
type Hash [32]byte

// Sum returns the hash of data.
func Sum(data []byte) Hash { return blake3.Sum256(data) }

// ParseHash reads a hash's text form.
func ParseHash(text string) (Hash, error) {
	var h Hash
	err := h.UnmarshalText([]byte(text))
	return h, err
}

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// MarshalText implements [encoding.TextMarshaler].
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText implements [encoding.TextUnmarshaler]. Upper case is refused: an event's own hash
// is outside the hashed bytes, so it may have only one spelling.
func (h *Hash) UnmarshalText(text []byte) error {
	var again [2 * len(h)]byte
	if len(text) == len(again) {
		if _, err := hex.Decode(h[:], text); err == nil {
			if hex.Encode(again[:], h[:]); string(again[:]) == string(text) {
				return nil
			}
		}
	}
	return fmt.Errorf("%.80q is not 64 lower-case hex digits", text)
}

// A Head names the last event of a chain. The zero Head is that of an empty chain.
type Head struct {
	Seq  uint64 `json:"seq"`
	Hash Hash   `json:"hash"`
}
