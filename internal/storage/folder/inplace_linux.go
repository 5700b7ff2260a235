package folder

import (
	"os"

	"golang.org/x/sys/unix"
)

// inPlace reports whether an open file still has its name, and a size. It does not ask for the file's times,
// since Linux would then store a finer one at the next write, which slows its fsync by a tenth.
func inPlace(f *os.File, size int64) bool {
	const asked = unix.STATX_INO | unix.STATX_SIZE
	var named, open unix.Statx_t
	return unix.Statx(unix.AT_FDCWD, f.Name(), 0, asked, &named) == nil && unix.Statx(int(f.Fd()), "", unix.AT_EMPTY_PATH, asked, &open) == nil &&
		named.Ino == open.Ino && named.Dev_major == open.Dev_major && named.Dev_minor == open.Dev_minor && named.Size == uint64(size)
}
