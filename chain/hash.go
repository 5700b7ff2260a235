package chain

import (
	"encoding/hex"

	"github.com/zeebo/blake3"

	"github.com/record/record/internal/text/lowerhex"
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
	return lowerhex.Decode((*[32]byte)(h), text)
}

// A Head names the last event of a chain. The zero Head is that of an empty chain.
type Head struct {
	Seq  uint64 `json:"seq"`
	Hash Hash   `json:"hash"`
}
