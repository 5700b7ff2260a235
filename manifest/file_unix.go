//go:build unix

package manifest

import (
	"errors"
	"io"
	"syscall"
)

// A file is a bare descriptor. Setting up an os.File costs more than hashing a small file does.
type file int

const noFile file = -1

// openRegular opens a path that is a regular file itself, and not a link to one.
func openRegular(path string) (file, error) {
	const flags = syscall.O_RDONLY | syscall.O_CLOEXEC | syscall.O_NOFOLLOW | syscall.O_NONBLOCK | syscall.O_NOCTTY
	fd, err := uninterrupted(func() (int, error) { return syscall.Open(path, flags, 0) })
	if errors.Is(err, syscall.ELOOP) || errors.Is(err, syscall.EMLINK) {
		return noFile, errLink
	}
	if err != nil {
		return noFile, err
	}
	var stat syscall.Stat_t
	_, err = uninterrupted(func() (int, error) { return 0, syscall.Fstat(fd, &stat) })
	if err == nil && stat.Mode&syscall.S_IFMT != syscall.S_IFREG {
		err = errNotRegular
	}
	if err != nil {
		_ = syscall.Close(fd)
		return noFile, err
	}
	return file(fd), nil
}

func (f file) Read(p []byte) (int, error) {
	n, err := uninterrupted(func() (int, error) { return syscall.Read(int(f), p) })
	if err != nil {
		return 0, err
	}
	if n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

func (f file) Close() error { return syscall.Close(int(f)) }

func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}
