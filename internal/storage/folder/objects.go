package folder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/durable"
)

// A Objects is a [Store] of plain files.
type Objects struct {
	dir    string
	synced [256]atomic.Bool // the subfolders that this handle knows to be durable
}

// NewObjects returns the store in dir, which is made on first use.
func NewObjects(dir string) *Objects { return &Objects{dir: dir} }

// Path returns the file that holds, or would hold, the bytes with digest d.
func (f *Objects) Path(d artifact.Digest) string {
	name := d.String()
	return filepath.Join(f.dir, name[:2], name[2:])
}

// Stage implements [storage.Store].
func (f *Objects) Stage(ctx context.Context, r io.Reader) (storage.Staged, error) {
	temp, err := durable.CreateTemp(f.dir, 0o444)
	if errors.Is(err, fs.ErrNotExist) {
		if err = durable.Mkdir(f.dir); err == nil {
			temp, err = durable.CreateTemp(f.dir, 0o444)
		}
	}
	if err != nil {
		return nil, err
	}
	s := &stagedFile{folder: f, temp: temp.Name()}
	if s.content, err = artifact.Sum(io.TeeReader(cancellable{ctx, r}, temp)); err == nil {
		err = durable.Sync(temp)
	}
	if err = errors.Join(err, temp.Close()); err != nil {
		s.Discard()
		return nil, err
	}
	return s, nil
}

// Open implements [storage.Store].
func (f *Objects) Open(_ context.Context, d artifact.Digest) (io.ReadCloser, error) {
	// Opening a pipe that was left in an object's place would wait for ever.
	info, err := os.Stat(f.Path(d))
	if errors.Is(err, fs.ErrNotExist) || (err == nil && !info.Mode().IsRegular()) {
		return nil, fmt.Errorf("%w: %s", artifact.ErrMissing, f.Path(d))
	}
	file, err := os.Open(f.Path(d))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %s", artifact.ErrMissing, f.Path(d))
	}
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Erase implements [storage.Store]. The bytes may also be in a temporary file that a killed writer left.
func (f *Objects) Erase(_ context.Context, d artifact.Digest) error {
	if object, err := os.Stat(f.Path(d)); err == nil {
		entries, _ := os.ReadDir(f.dir)
		for _, entry := range entries {
			if path := filepath.Join(f.dir, entry.Name()); strings.HasPrefix(entry.Name(), durable.TempPrefix) && holds(path, d, object.Size()) {
				if err := durable.Remove(path); err != nil {
					return err
				}
			}
		}
	}
	return durable.Remove(f.Path(d))
}

func holds(path string, d artifact.Digest, size int64) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() != size {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = io.Copy(io.Discard, artifact.Checked(file, d))
	return err == nil
}

type stagedFile struct {
	folder  *Objects
	temp    string // empty once the file is committed or discarded
	content artifact.Content
}

func (s *stagedFile) Content() artifact.Content { return s.content }

// Commit replaces an object that is there already, which also mends a damaged one.
func (s *stagedFile) Commit(context.Context) error {
	if s.temp == "" {
		return nil
	}
	path := s.folder.Path(s.content.Digest)
	synced := &s.folder.synced[s.content.Digest[0]]
	if _, err := os.Stat(filepath.Dir(path)); err != nil || !synced.Load() {
		if err := durable.Mkdir(filepath.Dir(path)); err != nil {
			return err
		}
		synced.Store(true)
	}
	if err := durable.Replace(s.temp, path); err != nil {
		return err
	}
	s.temp = ""
	return nil
}

func (s *stagedFile) Discard() {
	if s.temp != "" {
		_ = os.Remove(s.temp)
		s.temp = ""
	}
}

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
