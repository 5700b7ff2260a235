//go:build unix

package workspace

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// KnowsExecutable says that this system's files have an executable bit.
const KnowsExecutable = true

func stampOf(file string) (Stamp, error) {
	var stat unix.Stat_t
	err := unix.Stat(file, &stat)
	for err == unix.EINTR {
		err = unix.Stat(file, &stat)
	}
	if err != nil {
		return Stamp{}, &fs.PathError{Op: "stat", Path: file, Err: err}
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return Stamp{}, nil
	}
	return Stamp{stat.Size, stat.Ino, stat.Mtim.Nano(), stat.Ctim.Nano(), stat.Mode&unix.S_IXUSR != 0}, nil
}
