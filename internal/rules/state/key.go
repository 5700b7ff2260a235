package state

import (
	"cmp"
	"encoding/binary"
	"strconv"
	"strings"
	"unsafe"

	"github.com/zeebo/blake3"
)

// A Key addresses a row. Keys are joined with +, and sort by their parts in turn.
type Key string

// Num is a key that sorts as the number does.
func Num(n uint64) Key {
	var b [8]byte
	binary.BigEndian.PutUint64(b[:], n)
	return Key(b[:])
}

// Text is a key for a short name without NUL. No name's key is the start of another's.
func Text(name string) Key { return Key(name + "\x00") }

// KeyOf is a key that shares the memory of b, which must not change while the key is in use.
func KeyOf(b []byte) Key { return Key(unsafe.String(unsafe.SliceData(b), len(b))) }

// Hash is a key for a digest.
func Hash(h [32]byte) Key { return Key(h[:]) }

// Long is a key for text of any length and content. It does not keep the order. An import orders runs of
// one instant by it, and writes that order into the chain, so its hash must never change.
func Long(text string) Key {
	digest := Digest(text)
	return Key(digest[:])
}

// Digest is the bytes of [Long].
func Digest(text string) [16]byte {
	sum := blake3.Sum256([]byte(text))
	return [16]byte(sum[:])
}

// ID is a key for an id such as n12, in the order of the chain. What is no id finds no row.
func ID(id string) Key {
	// This form is short enough to be inlined, so that a key that is only looked up stays on the stack.
	b := idBytes(id)
	return Key(b[:])
}

// IDAt is the key of the id that MakeID gives.
func IDAt(letter byte, seq uint64) Key { return Num(seq<<8 | uint64(letter)) }

func idBytes(id string) (b [8]byte) {
	if seq := Seq(id); seq != 0 {
		binary.BigEndian.PutUint64(b[:], seq<<8|uint64(id[0]))
	}
	return b
}

// Seq returns the number in an id, or 0 unless id is one lower-case letter and a plain number.
func Seq(id string) uint64 {
	if len(id) < 2 || id[0] < 'a' || id[0] > 'z' || id[1] == '0' {
		return 0
	}
	var seq uint64
	for _, c := range []byte(id[1:]) {
		if seq = 10*seq + uint64(c-'0'); c-'0' > 9 || seq >= 1<<53 {
			return 0
		}
	}
	return seq
}

// ByAge orders ids as the chain does.
func ByAge(a, b string) int { return cmp.Compare(Seq(a), Seq(b)) }

// MakeID returns the id of the thing that the event at seq made.
func MakeID(letter byte, seq uint64) string {
	return string(strconv.AppendUint(append(make([]byte, 0, 20), letter), seq, 10))
}

// Past returns the first key after all those that start with k, which must not be all 0xff.
func (k Key) Past() Key {
	for i := len(k) - 1; i >= 0; i-- {
		if k[i] != 0xff {
			return k[:i] + Key([]byte{k[i] + 1})
		}
	}
	return ""
}

func (k Key) startsWith(prefix Key) bool { return strings.HasPrefix(string(k), string(prefix)) }

// Num reads the number that Num put at an offset of k. Bytes that k lacks count as zero.
func (k Key) Num(offset int) uint64 {
	var b [8]byte
	copy(b[:], k[min(offset, len(k)):])
	return binary.BigEndian.Uint64(b[:])
}
