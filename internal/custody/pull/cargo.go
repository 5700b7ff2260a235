package pull

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules/work"
)

// cargo is the bytes of a pull, each digest once.
type cargo struct {
	files  []op.File
	loaded map[artifact.Digest]bool
}

// add reports whether the bytes will come.
func (c *cargo) add(d artifact.Digest, r io.Reader) bool {
	if c.loaded == nil {
		c.loaded = map[artifact.Digest]bool{}
	}
	if !c.loaded[d] && len(c.files) < op.MaxFiles {
		c.loaded[d], c.files = true, append(c.files, op.File{Name: d.String(), Reader: r})
	}
	return c.loaded[d]
}

// fault returns why some bytes could not be read. The write that they went into may know only that it was cut off.
func (c *cargo) fault() error {
	for _, f := range c.files {
		if d, ok := f.Reader.(*download); ok {
			if err := d.stop(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *cargo) close() {
	for _, f := range c.files {
		if d, ok := f.Reader.(*download); ok {
			_ = d.stop()
		}
	}
}

// A download reads one object of the source, and holds it against its digest. It is open only while it is read.
type download struct {
	ctx      context.Context
	from     *source
	artifact work.Artifact

	mu      sync.Mutex
	stored  io.Closer
	checked io.Reader
	ended   error
}

func (d *download) Read(p []byte) (n int, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ended != nil {
		return 0, d.ended
	}
	if d.stored == nil {
		stored, err := d.from.handle.Place().Open(d.ctx, d.artifact.Digest)
		if err != nil {
			return 0, d.end(err)
		}
		// One byte too many is enough to fail the digest, so a source cannot send without end.
		d.stored, d.checked = stored, artifact.Checked(io.LimitReader(stored, d.artifact.Size+1), d.artifact.Digest)
	}
	if n, err = d.checked.Read(p); err != nil {
		err = d.end(err)
	}
	return n, err
}

func (d *download) end(err error) error {
	if errors.Is(err, artifact.ErrCorrupt) || errors.Is(err, artifact.ErrMissing) {
		err = tampered("%s: %v", d.artifact.ID, err)
	}
	if d.ended = err; d.stored != nil {
		_ = d.stored.Close()
	}
	return err
}

// stop returns the failure that ended the download, if one did.
func (d *download) stop() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ended == nil {
		_ = d.end(io.ErrClosedPipe)
	}
	if errors.Is(d.ended, io.EOF) || errors.Is(d.ended, io.ErrClosedPipe) {
		return nil
	}
	return d.ended
}
