package storage

import (
	"context"
	"io"

	"github.com/record/record/artifact"
)

// A Store keeps bytes by their digest.
type Store interface {
	// Stage takes in all of r. The bytes are not in the store until they are committed.
	Stage(ctx context.Context, r io.Reader) (Staged, error)
	// Open returns the stored bytes unchecked, or [ErrMissing]. See [Checked].
	Open(ctx context.Context, d artifact.Digest) (io.ReadCloser, error)
	// Erase removes the bytes for good. Bytes that are not there are no error.
	Erase(ctx context.Context, d artifact.Digest) error
}

// Staged is bytes on their way into a store. Staging is the slow part, and needs no lock.
type Staged interface {
	Content() artifact.Content
	// Commit stores the bytes. They are durable when it returns nil.
	Commit(ctx context.Context) error
	// Discard drops bytes that were not committed, and does nothing otherwise.
	Discard()
}
