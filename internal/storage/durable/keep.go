package durable

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Keep gives a file that is about to be replaced a second name, in a folder that it makes. A link
// needs no room and reads no bad block; where there are no links the file is copied.
func Keep(from, to string) error {
	if err := Mkdir(filepath.Dir(to)); err != nil {
		return err
	}
	if err := os.Link(from, to); err == nil || errors.Is(err, fs.ErrExist) {
		return SyncDir(filepath.Dir(to))
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return WriteFile(to, data, 0o666)
}
