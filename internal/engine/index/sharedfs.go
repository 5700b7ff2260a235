package index

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// shareFiles is set where a file that os.Open has opened cannot be deleted until it is closed. A snapshot stays open
// without the lock, so it would stop every other process from compacting or rebuilding the index.
var shareFiles = runtime.GOOS == "windows"

// readingFS is how a snapshot opens the store's files.
func readingFS() vfs.FS {
	if shareFiles {
		return sharedFS{vfs.Default}
	}
	return vfs.Default
}

// openShared opens a file or folder that others may delete meanwhile. On Windows, only an [os.Root] asks for
// FILE_SHARE_DELETE.
func openShared(path string) (*os.File, error) {
	if !shareFiles {
		return os.Open(path)
	}
	path, err := filepath.EvalSymlinks(path) // a root refuses a link that leads out of it
	if err != nil {
		return nil, err
	}
	return os.OpenInRoot(filepath.Dir(path), filepath.Base(path))
}

type sharedFS struct{ vfs.FS }

func (fs sharedFS) Open(name string, _ ...vfs.OpenOption) (vfs.File, error) { return fs.OpenDir(name) }

func (sharedFS) OpenDir(name string) (vfs.File, error) {
	f, err := openShared(name)
	if err != nil {
		return nil, err
	}
	return sharedFile{f}, nil
}

// A sharedFile is only read, so it has nothing to sync.
type sharedFile struct{ *os.File }

func (sharedFile) Preallocate(int64, int64) error { return nil }
func (sharedFile) Prefetch(int64, int64) error    { return nil }
func (sharedFile) Sync() error                    { return nil }
func (sharedFile) SyncData() error                { return nil }
func (sharedFile) SyncTo(int64) (bool, error)     { return false, nil }

func (f sharedFile) Stat() (vfs.FileInfo, error) {
	info, err := f.File.Stat()
	return sharedInfo{info}, err
}

type sharedInfo struct{ os.FileInfo }

func (sharedInfo) DeviceID() vfs.DeviceID { return vfs.DeviceID{} }
