package keyring

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/record/record/internal/storage/durable"
)

const revokedSuffix = ".revoked"

// A Folder is a [Store] with a file for each text. It is made on first use.
type Folder string

// AddKey implements [Store].
func (f Folder) AddKey(_ context.Context, id string, entry []byte) error { return f.write(id, entry) }

// RevokeKey implements [Store].
func (f Folder) RevokeKey(_ context.Context, id string, revocation []byte) error {
	return f.write(id+revokedSuffix, revocation)
}

// GetKey implements [Store].
func (f Folder) GetKey(_ context.Context, id string) (entry, revocation []byte, err error) {
	if entry, err = f.read(id); entry != nil {
		revocation, err = f.read(id + revokedSuffix)
	}
	return entry, revocation, err
}

// KeyIDs implements [Store].
func (f Folder) KeyIDs(context.Context) (ids []string, err error) {
	files, err := os.ReadDir(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		if isID(file.Name()) {
			ids = append(ids, file.Name())
		}
	}
	return ids, err
}

func (f Folder) write(name string, text []byte) error {
	err := durable.Mkdir(string(f))
	if err == nil {
		err = durable.WriteNewFile(filepath.Join(string(f), name), text, 0o666)
	}
	if errors.Is(err, fs.ErrExist) {
		// Whoever wrote it may have died before syncing.
		return durable.SyncDir(string(f))
	}
	return err
}

func (f Folder) read(name string) ([]byte, error) {
	text, err := os.ReadFile(filepath.Join(string(f), name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}
