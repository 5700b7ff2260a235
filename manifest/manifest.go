package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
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
	Digest Digest // zero if the file is listed only in other algorithms
	Line   int    // where Read found it, counting from 1
	// Checksums holds every digest of the file, unless Digest is the only one. All must match.
	Checksums []Checksum
	// Universal says that text was hashed with LF for each CRLF and CR, as shasum -U does.
	Universal bool
}

// All returns every digest of the file.
func (e Entry) All() []Checksum {
	if e.Checksums == nil {
		return []Checksum{{SHA256, string(e.Digest[:])}}
	}
	return e.Checksums
}

func (e *Entry) set(sums []Checksum) {
	e.Checksums = sums
	if sum, ok := find(sums, SHA256); ok {
		if copy(e.Digest[:], sum.Bytes); len(sums) == 1 {
			e.Checksums = nil
		}
	}
}

func find(sums []Checksum, a Algorithm) (Checksum, bool) {
	for _, sum := range sums {
		if sum.Algorithm == a {
			return sum, true
		}
	}
	return Checksum{}, false
}

// A Manifest lists files and their digests. No name occurs twice.
type Manifest struct {
	Entries []Entry
	// Signature is "PGP" or "signify" if the text that was read carried one. It was not checked.
	Signature string
	// Folder is what was taken off the names of PowerShell's CSV, which are absolute.
	Folder string

	literal map[string]string // for a name that can be read two ways, the other reading
	guessed bool              // some digests do not say what algorithm they are of
	bag     *bag
}

// settled returns the entries, each under the other reading of its name if only that one exists.
func (m *Manifest) settled(exists func(name string) bool) []Entry {
	if len(m.literal) == 0 {
		return m.Entries
	}
	entries := slices.Clone(m.Entries)
	for i, e := range entries {
		if literal, twofold := m.literal[e.Name]; twofold && !exists(e.Name) && exists(literal) {
			entries[i].Name, entries[i].Universal = literal, false
		}
	}
	return entries
}

// Format returns the manifest as sha256sum writes it. An entry with Checksums gets a tagged line
// for each, and no line says that an entry is Universal.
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
		mark := ""
		if len(name) != len(e.Name) {
			mark = `\`
		}
		if name == stdinName {
			name = "./" + name
		}
		for _, sum := range e.Checksums {
			out = fmt.Appendf(out, "%s%s (%s) = %x\n", mark, strings.Replace(sum.Algorithm.Title(), "SHA-", "SHA", 1), name, sum.Bytes)
		}
		if e.Checksums == nil {
			out = append(appendLine(append(out, mark...), name, e.Digest), '\n')
		}
	}
	return out
}

const stdinName = "-"
