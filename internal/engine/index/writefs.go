package index

import (
	"os"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// A stoppableFS is how a store is written. Once it is stopped, whatever would change the folder waits
// for ever, so that a merge that was left behind cannot touch the next writer's files.
type stoppableFS struct {
	vfs.FS
	abandon func(error)
	running sync.RWMutex
}

// stop waits for the changes in progress.
func (fs *stoppableFS) stop() { fs.running.Lock() }

func (fs *stoppableFS) begin() (end func()) {
	fs.running.RLock()
	return fs.running.RUnlock
}

func (fs *stoppableFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	defer fs.begin()()
	f, err := fs.FS.Create(name, category)
	if err != nil {
		return nil, err
	}
	return stoppableFile{f, fs}, nil
}

// MkdirAll leaves it to the umask whether a group may write, which Pebble would forbid.
func (fs *stoppableFS) MkdirAll(dir string, _ os.FileMode) error {
	defer fs.begin()()
	return fs.FS.MkdirAll(dir, 0o777)
}

func (fs *stoppableFS) Link(from, to string) error {
	defer fs.begin()()
	return fs.FS.Link(from, to)
}

func (fs *stoppableFS) RemoveAll(name string) error {
	defer fs.begin()()
	return fs.FS.RemoveAll(name)
}

func (fs *stoppableFS) Remove(name string) error {
	defer fs.begin()()
	return fs.FS.Remove(name)
}

func (fs *stoppableFS) Rename(from, to string) error {
	defer fs.begin()()
	return fs.FS.Rename(from, to)
}

func (fs *stoppableFS) OpenDir(name string) (vfs.File, error) {
	dir, err := fs.FS.OpenDir(name)
	if err != nil {
		return nil, err
	}
	return abandoningDir{dir, fs.abandon}, nil
}

type stoppableFile struct {
	vfs.File
	fs *stoppableFS
}

func (f stoppableFile) Write(p []byte) (int, error) {
	defer f.fs.begin()()
	return f.File.Write(p)
}

// abandoningDir stops Pebble at a folder that cannot be synced, where its own goroutine would panic.
type abandoningDir struct {
	vfs.File
	abandon func(error)
}

func (d abandoningDir) Sync() error {
	if err := d.File.Sync(); err != nil {
		d.abandon(err)
	}
	return nil
}
