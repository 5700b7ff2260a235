package artifact

import (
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
