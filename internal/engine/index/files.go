package index

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// ErrMoved reports that an index that was opened lightly must be opened again.
var ErrMoved = errors.New("a file of the index is gone")

const tableSuffix = ".sst"

// files is how a snapshot reaches its tables, which another process may compact away at any time.
type files interface {
	vfs.FS
	io.Closer
}

// heldFiles stay readable, since they are all open.
type heldFiles struct {
	vfs.FS
	open map[string]vfs.File
}

func upFront(dir string) (files, error) {
	held := &heldFiles{readingFS(), map[string]vfs.File{}}
	names, err := held.List(dir)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if path := held.PathJoin(dir, name); strings.HasSuffix(name, tableSuffix) {
			f, err := held.FS.Open(path)
			if err != nil {
				return nil, errors.Join(err, held.Close())
			}
			held.open[path] = f
		}
	}
	return held, nil
}

func (h *heldFiles) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
	if f, held := h.open[name]; held {
		return heldFile{f}, nil
	}
	return h.FS.Open(name, options...)
}

func (h *heldFiles) Close() (err error) {
	for _, f := range h.open {
		err = errors.Join(err, f.Close())
	}
	return err
}

type heldFile struct{ vfs.File }

func (heldFile) Close() error { return nil }

// demandedFiles are opened when they are read. A store never uses a table's name twice, but one that
// is rebuilt does, in a new folder. The old one is kept open so that the two cannot be confused.
type demandedFiles struct {
	vfs.FS
	dir *os.File
}

func onDemand(dir string) (files, error) {
	f, err := openShared(dir)
	return &demandedFiles{readingFS(), f}, err
}

func (d *demandedFiles) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
	f, err := d.FS.Open(name, options...)
	switch {
	case !strings.HasSuffix(name, tableSuffix):
	case errors.Is(err, fs.ErrNotExist):
		return nil, ErrMoved
	case err == nil && !d.inPlace():
		return nil, errors.Join(ErrMoved, f.Close())
	}
	return f, err
}

func (d *demandedFiles) inPlace() bool {
	opened, openedErr := d.dir.Stat()
	current, currentErr := os.Stat(d.dir.Name())
	return openedErr == nil && currentErr == nil && os.SameFile(opened, current)
}

func (d *demandedFiles) Close() error { return d.dir.Close() }
