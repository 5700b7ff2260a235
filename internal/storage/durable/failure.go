package durable

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// Windows has numbers of its own for a full disk and for write-protected media.
const (
	windowsProtected      = syscall.Errno(19)
	windowsHandleDiskFull = syscall.Errno(39)
	windowsDiskFull       = syscall.Errno(112)
)

// IsFull reports whether err is for want of room: on the disk, in a quota or under a limit of size.
func IsFull(err error) bool {
	if runtime.GOOS == "windows" {
		return errors.Is(err, windowsDiskFull) || errors.Is(err, windowsHandleDiskFull)
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}

// IsReadOnly reports whether err is for want of the right to write.
func IsReadOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || (runtime.GOOS == "windows" && errors.Is(err, windowsProtected))
}

// Probe writes and syncs size bytes in dir, and removes them again.
func Probe(dir string, size int) error {
	f, err := CreateTemp(dir, 0o666)
	if err != nil {
		return err
	}
	// Zeros would take no room on a disk that compresses.
	data := make([]byte, size)
	_, _ = rand.Read(data)
	if _, err = f.Write(data); err == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close(), os.Remove(f.Name()))
}
