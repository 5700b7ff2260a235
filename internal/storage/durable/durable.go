// Package durable holds every file step whose result must outlive a power loss.
package durable

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// OpenFile is os.OpenFile for a file or folder that every write opens. The flag saves the four system
// calls with which Go would set and clear it. Its only effect is not to wait for a file server's lease.
func OpenFile(path string, flag int, perm fs.FileMode) (*os.File, error) {
	f, err := os.OpenFile(path, flag|syscall.O_NONBLOCK, perm)
	if errors.Is(err, syscall.EAGAIN) {
		return os.OpenFile(path, flag, perm)
	}
	return f, err
}

// Sync makes a file's bytes and size durable.
func Sync(f *os.File) error { return f.Sync() }

// SyncDir makes the names in a folder durable.
func SyncDir(dir string) error {
	// Windows cannot open a folder for flushing; NTFS journals its names.
	if runtime.GOOS == "windows" {
		return nil
	}
	f, err := OpenFile(dir, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// Mkdir makes a folder and its parents. It syncs the name even if the folder is there already,
// since whoever made it may have died before syncing.
func Mkdir(dir string) error {
	parent := filepath.Dir(dir)
	err := os.Mkdir(dir, 0o777)
	if errors.Is(err, fs.ErrNotExist) && parent != dir {
		if err = Mkdir(parent); err == nil {
			err = os.Mkdir(dir, 0o777)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return SyncDir(parent)
}

// Rename gives a synced file or folder its final name.
func Rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(to))
}

// Replace is Rename for a target that may exist and be read-only, which Windows would refuse.
func Replace(from, to string) error {
	if err := Move(from, to); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(to))
}

// Move is Replace for one of many files, after which the caller syncs their folders.
func Move(from, to string) error {
	if runtime.GOOS == "windows" {
		_ = os.Chmod(to, 0o666)
	}
	return os.Rename(from, to)
}

// Remove deletes a file for good. A file that is already gone is no error.
func Remove(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := SyncDir(filepath.Dir(path)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Truncate cuts a file to size.
func Truncate(path string, size int64) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Truncate(size), f.Sync(), f.Close())
}

// WriteFile replaces path with data, whole or not at all.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	return writeAndName(path, data, perm, os.Rename)
}

// WriteNewFile is WriteFile that fails with fs.ErrExist instead of replacing a file.
func WriteNewFile(path string, data []byte, perm fs.FileMode) error {
	return writeAndName(path, data, perm, os.Link)
}

func writeAndName(path string, data []byte, perm fs.FileMode, name func(from, to string) error) error {
	f, err := CreateTemp(filepath.Dir(path), perm)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		err = name(f.Name(), path)
	}
	_ = os.Remove(f.Name())
	if err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}
