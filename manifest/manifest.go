package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
)

// A Digest is the SHA-256 of a file's bytes.
type Digest [sha256.Size]byte

// String returns the digest in lower-case hex.
func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// MarshalText returns the digest in lower-case hex.
func (d Digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d[:]), nil }

// UnmarshalText reads a digest in hex.
func (d *Digest) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(d)) {
		return fmt.Errorf("a SHA-256 digest has 64 hex digits, not %d", len(text))
	}
	_, err := hex.Decode(d[:], text)
	return err
}

// An Entry is one file of a manifest.
type Entry struct {
	Name   string // with / between its parts, and no escapes
	Digest Digest
	Line   int // where Read found it, counting from 1
}

// A Manifest lists files and their digests. No name occurs twice.
type Manifest struct {
	Entries []Entry
	// Signature is "PGP" or "signify" if the text that was read carried one. It was not checked.
	Signature string
}

// Format returns the manifest as sha256sum writes it.
func (m *Manifest) Format() []byte {
	return m.format(func(out []byte, name string, d Digest) []byte {
		return append(append(hex.AppendEncode(out, d[:]), "  "...), name...)
	})
}

// FormatTagged returns the manifest as sha256sum --tag writes it.
func (m *Manifest) FormatTagged() []byte {
	return m.format(func(out []byte, name string, d Digest) []byte {
		out = append(append(append(out, "SHA256 ("...), name...), ") = "...)
		return hex.AppendEncode(out, d[:])
	})
}

func (m *Manifest) format(appendLine func(out []byte, name string, d Digest) []byte) []byte {
	escape := strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`)
	const longestFrame = len("\\SHA256 () = \n") + 2*sha256.Size
	size := 0
	for _, e := range m.Entries {
		size += len(e.Name) + longestFrame
	}
	out := make([]byte, 0, size)
	for _, e := range m.Entries {
		name := escape.Replace(e.Name)
		if len(name) != len(e.Name) {
			out = append(out, '\\')
		}
		if name == stdinName {
			name = "./" + name
		}
		out = append(appendLine(out, name, e.Digest), '\n')
	}
	return out
}

const stdinName = "-"
