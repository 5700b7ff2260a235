package artifact

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/zeebo/blake3"

	"github.com/record/record/internal/text/lowerhex"
)

// A Digest is a 256-bit hash. Its text form is 64 lower-case hex digits.
type Digest [32]byte

// ParseDigest reads a digest's text form.
func ParseDigest(text string) (Digest, error) {
	var d Digest
	err := d.UnmarshalText([]byte(text))
	return d, err
}

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// MarshalText implements [encoding.TextMarshaler].
func (d Digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d[:]), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Digest) UnmarshalText(text []byte) error { return lowerhex.Decode((*[32]byte)(d), text) }

// Content identifies a run of bytes.
type Content struct {
	Digest Digest `json:"digest"` // BLAKE3
	SHA256 Digest `json:"sha256"`
	Size   int64  `json:"size"`
}

const (
	chunkSize = 2 << 20
	// This much stays in one core's cache from the read to the second hash.
	cachedChunk = 256 << 10
	// Below this, handing a chunk to another core costs more than hashing it.
	parallelFrom = 64 << 10
)

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// summing counts the calls of Sum under way. Once they fill the cores, none hands work to another.
var summing atomic.Int64

// SumBytes is [Sum] for bytes that are in memory.
func SumBytes(data []byte) Content {
	return Content{Digest: blake3.Sum256(data), SHA256: sha256.Sum256(data), Size: int64(len(data))}
}

// Sum reads r to its end and returns both digests, computed side by side in constant memory.
func Sum(r io.Reader) (Content, error) {
	chunk := chunks.Get().(*[chunkSize]byte)
	defer chunks.Put(chunk)
	summing.Add(1)
	defer summing.Add(-1)
	cores := int64(runtime.GOMAXPROCS(0))
	b3, sha := blake3.New(), sha256.New()
	var content Content
	// SHA-256 is the slower. On a core of its own, it takes one half of the chunk while the other is read.
	var hashing sync.WaitGroup
	defer hashing.Wait()
	for free, busy := chunk[:chunkSize/2], chunk[chunkSize/2:]; ; {
		size, coreToSpare := cachedChunk, summing.Load() < cores
		if coreToSpare {
			size = len(free)
		}
		data, err := fill(r, free[:size])
		if hashing.Wait(); coreToSpare && len(data) >= parallelFrom {
			hashing.Go(func() { sha.Write(data) })
			free, busy = busy, free
		} else {
			sha.Write(data)
		}
		_, _ = b3.Write(data)
		content.Size += int64(len(data))
		if err == io.EOF { //nolint:errorlint // readers return EOF bare
			hashing.Wait()
			b3.Sum(content.Digest[:0])
			sha.Sum(content.SHA256[:0])
			return content, nil
		}
		if err != nil {
			return Content{}, err
		}
	}
}

// fill is not io.ReadFull, which would take a reader's own io.ErrUnexpectedEOF for its end.
func fill(r io.Reader, buffer []byte) (data []byte, err error) {
	size := 0
	for n := 0; size < len(buffer) && err == nil; size += n {
		n, err = r.Read(buffer[size:])
	}
	return buffer[:size], err
}
