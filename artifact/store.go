package artifact

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/zeebo/blake3"
)

// The faults of a stored object.
var (
	ErrMissing = errors.New("the object is missing")
	ErrCorrupt = errors.New("the object does not match its digest")
)

// A Store keeps bytes by their digest.
type Store interface {
	// Stage takes in all of r. The bytes are not in the store until they are committed.
	Stage(ctx context.Context, r io.Reader) (Staged, error)
	// Open returns the stored bytes unchecked, or [ErrMissing]. See [Checked].
	Open(ctx context.Context, d Digest) (io.ReadCloser, error)
	// Erase removes the bytes for good. Bytes that are not there are no error.
	Erase(ctx context.Context, d Digest) error
}

// Staged is bytes on their way into a store. Staging is the slow part, and needs no lock.
type Staged interface {
	Content() Content
	// Commit stores the bytes. They are durable when it returns nil.
	Commit(ctx context.Context) error
	// Discard drops bytes that were not committed, and does nothing otherwise.
	Discard()
}

// Checked returns a reader of r that ends with [ErrCorrupt] instead of [io.EOF] unless the bytes
// have the digest want.
func Checked(r io.Reader, want Digest) io.Reader {
	return &checked{r: r, want: want, hash: blake3.New()}
}

type checked struct {
	r    io.Reader
	want Digest
	hash *blake3.Hasher
}

func (c *checked) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	_, _ = c.hash.Write(p[:n])
	if err == io.EOF && Digest(c.hash.Sum(nil)) != c.want { //nolint:errorlint // readers return EOF bare
		err = fmt.Errorf("%w %s", ErrCorrupt, c.want)
	}
	return n, err
}
