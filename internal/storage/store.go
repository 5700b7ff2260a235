package storage

import (
	"context"
	"errors"
	"io"
	"iter"
	"os"

	"github.com/record/record/artifact"
)

// A Store keeps bytes by their digest.
type Store interface {
	// Stage takes in all of r. The bytes are not in the store until they are kept.
	Stage(ctx context.Context, r io.Reader) (Staged, error)
	// Keep stores staged bytes in a way that every program that knows the ledger's format can read. They are
	// durable when it returns nil. It is for the holder of the writers' turn.
	Keep(ctx context.Context, format int, objects []Staged) error
	// Open returns the stored bytes unchecked, or [artifact.ErrMissing]. See [artifact.Checked].
	Open(ctx context.Context, d artifact.Digest) (io.ReadCloser, error)
	// Erase removes every trace of bytes that were redacted. Bytes that are not there are no error.
	Erase(ctx context.Context, digests ...artifact.Digest) error
	// List yields what is stored, and may yield an object twice. Those that are cheap to drop together come together.
	List(ctx context.Context) iter.Seq2[Listed, error]
}

// Listed is an object that a store has.
type Listed struct {
	Digest artifact.Digest
	Size   int64
}

// Staged is bytes on their way into a store. Staging is the slow part, and needs no lock.
type Staged interface {
	Content() artifact.Content
	// Discard frees what staging took, and leaves bytes that were kept alone.
	Discard()
}

// A FileReader passes on the bytes of a file unchanged. A store that needs them twice may read the file again.
type FileReader struct {
	io.Reader
	File *os.File
	// Known is what the file held when it was last hashed, if it was. If its BLAKE3 is the same, so is its SHA-256.
	Known artifact.Content
}

// ErrOlderVersions comes with [artifact.ErrMissing] from a store that still keeps earlier versions of the object.
var ErrOlderVersions = errors.New("the bucket keeps older versions of it")

// ErrNotStaged is the answer to keeping bytes that the store does not have at hand.
var ErrNotStaged = errors.New("the object was discarded, or staged for another store")

// Cancellable returns a reader of r that fails once ctx is done.
func Cancellable(ctx context.Context, r io.Reader) io.Reader { return cancellable{ctx, r} }

type cancellable struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}
