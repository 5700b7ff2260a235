package plainjson

import "encoding/binary"

const (
	ones  = 0x0101010101010101
	highs = 0x80 * ones
)

// Printable reports whether text is printable ASCII with no backslash. It looks at eight bytes at once.
func Printable(text []byte) bool {
	for ; len(text) >= 8; text = text[8:] {
		w := binary.LittleEndian.Uint64(text)
		if (w|(w+ones)|(w-' '*ones)|((w^'\\'*ones)-ones))&highs != 0 {
			return false
		}
	}
	for _, c := range text {
		if c < ' ' || c > '~' || c == '\\' {
			return false
		}
	}
	return true
}
