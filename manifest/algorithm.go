package manifest

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/blake3"
	"golang.org/x/crypto/blake2b"
)

// An Algorithm is a hash function, by the name that ParseAlgorithm and the command line take.
type Algorithm string

// The algorithms that are read. Only SHA256 is written.
const (
	SHA256     Algorithm = "sha256"
	SHA224     Algorithm = "sha224"
	SHA384     Algorithm = "sha384"
	SHA512     Algorithm = "sha512"
	SHA512x224 Algorithm = "sha512-224"
	SHA512x256 Algorithm = "sha512-256"
	SHA3x224   Algorithm = "sha3-224"
	SHA3x256   Algorithm = "sha3-256"
	SHA3x384   Algorithm = "sha3-384"
	SHA3x512   Algorithm = "sha3-512"
	BLAKE2b    Algorithm = "blake2b"
	BLAKE2b256 Algorithm = "blake2b-256"
	BLAKE3     Algorithm = "blake3"
	MD5        Algorithm = "md5"  // weak
	SHA1       Algorithm = "sha1" // weak
)

type algorithmFacts struct {
	algorithm Algorithm
	title     string
	size      int
	new       func() hash.Hash
	spellings []string // without punctuation, in lower case
}

// Of the algorithms with one size, the first is what a bare digest of that size is taken for.
var algorithms = []algorithmFacts{
	{SHA256, "SHA-256", 32, sha256.New, []string{"sha256", "sha2256", "sha2"}},
	{SHA512, "SHA-512", 64, sha512.New, []string{"sha512", "sha2512"}},
	{SHA384, "SHA-384", 48, sha512.New384, []string{"sha384", "sha2384"}},
	{SHA224, "SHA-224", 28, sha256.New224, []string{"sha224", "sha2224"}},
	{BLAKE3, "BLAKE3", 32, func() hash.Hash { return blake3.New() }, []string{"blake3", "b3"}},
	{BLAKE2b, "BLAKE2b", 64, newBLAKE2b(64), []string{"blake2b", "blake2b512", "b2"}},
	{BLAKE2b256, "BLAKE2b-256", 32, newBLAKE2b(32), []string{"blake2b256"}},
	{SHA3x224, "SHA3-224", 28, func() hash.Hash { return sha3.New224() }, []string{"sha3224"}},
	{SHA3x256, "SHA3-256", 32, func() hash.Hash { return sha3.New256() }, []string{"sha3256"}},
	{SHA3x384, "SHA3-384", 48, func() hash.Hash { return sha3.New384() }, []string{"sha3384"}},
	{SHA3x512, "SHA3-512", 64, func() hash.Hash { return sha3.New512() }, []string{"sha3512"}},
	{SHA512x224, "SHA-512/224", 28, sha512.New512_224, []string{"sha512224", "sha2512224", "sha512t224"}},
	{SHA512x256, "SHA-512/256", 32, sha512.New512_256, []string{"sha512256", "sha2512256", "sha512t256"}},
	{MD5, "MD5", 16, md5.New, []string{"md5"}},
	{SHA1, "SHA-1", 20, sha1.New, []string{"sha1"}},
}

func newBLAKE2b(size int) func() hash.Hash {
	return func() hash.Hash {
		h, _ := blake2b.New(size, nil) // fails only for a key or a size that is too large
		return h
	}
}

// Algorithms lists the algorithms that are read.
func Algorithms() []Algorithm {
	all := make([]Algorithm, len(algorithms))
	for i := range algorithms {
		all[i] = algorithms[i].algorithm
	}
	return all
}

// ParseAlgorithm reads an algorithm's name in any letter case, with or without its punctuation.
func ParseAlgorithm(name string) (Algorithm, error) {
	if a := algorithmCalled(name); a != "" {
		return a, nil
	}
	return "", invalidError(fmt.Sprintf("%.40q is no algorithm that is read; choose from %s", name, strings.Trim(fmt.Sprint(Algorithms()), "[]")))
}

var punctuation = strings.NewReplacer("-", "", "_", "", "/", "")

func algorithmCalled(name string) Algorithm {
	name = punctuation.Replace(strings.ToLower(name))
	for i := range algorithms {
		if slices.Contains(algorithms[i].spellings, name) {
			return algorithms[i].algorithm
		}
	}
	return ""
}

func (a Algorithm) facts() *algorithmFacts {
	for i := range algorithms {
		if algorithms[i].algorithm == a {
			return &algorithms[i]
		}
	}
	return &algorithmFacts{title: string(a)}
}

// Title returns the name that people write, such as "SHA-256".
func (a Algorithm) Title() string { return a.facts().title }

// weak is true where two files with one digest can be made at will.
func (a Algorithm) weak() bool { return a == MD5 || a == SHA1 }

// ofSize lists the algorithms whose digests have so many bytes, the most usual first.
func ofSize(size int) (fitting []Algorithm) {
	for i := range algorithms {
		if algorithms[i].size == size {
			fitting = append(fitting, algorithms[i].algorithm)
		}
	}
	return fitting
}

// AlgorithmOf returns the algorithm that a checksum file's name tells of, as B3SUMS, a.iso.sha512
// and manifest-sha256.txt do. It returns "" for any other name.
func AlgorithmOf(file string) Algorithm {
	algorithm, _ := readFileName(file)
	return algorithm
}

// readFileName also returns the file that a lone digest stands for: "a.txt" for "a.txt.sha256".
func readFileName(file string) (algorithm Algorithm, subject string) {
	stem := filepath.Base(file)
	drop := func(suffixes ...string) bool {
		for _, suffix := range suffixes {
			if cut := len(stem) - len(suffix); cut > 0 && strings.EqualFold(stem[cut:], suffix) {
				stem = stem[:cut]
				return true
			}
		}
		return false
	}
	if drop(".checksum") {
		return "", stem
	}
	drop(".asc", ".sig")
	drop(".txt")
	summed := drop("checksums", "checksum", "sums", "sum", "hashes")
	drop(".", "-", "_")
	for i := range len(stem) {
		if i > 0 && !strings.ContainsRune(".-_ ", rune(stem[i-1])) {
			continue
		}
		// "b3" may as well be a beta's number.
		word, isExtension := stem[i:], i > 1 && stem[i-1] == '.'
		if algorithm = algorithmCalled(word); algorithm == "" || len(word) <= 2 && i > 0 && !isExtension && !summed {
			continue
		}
		if isExtension {
			subject = stem[:i-1]
		}
		return algorithm, subject
	}
	return "", ""
}

// A Checksum is a digest in any algorithm.
type Checksum struct {
	Algorithm Algorithm
	Bytes     string // the digest itself, not its hex digits
}

// Hex returns the digest in lower-case hex.
func (c Checksum) Hex() string { return hex.EncodeToString([]byte(c.Bytes)) }
