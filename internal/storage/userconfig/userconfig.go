// Package userconfig keeps a user's secrets and memories, which must stay outside every ledger.
package userconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage/durable"
)

// Path returns where a file of that name is kept: under RECORD_CONFIG, or else under record/ in
// the user's configuration folder.
func Path(name string) (string, error) {
	if dir := os.Getenv("RECORD_CONFIG"); dir != "" {
		return filepath.Join(dir, name), nil
	}
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "record", name), err
}

// NameOf returns a file name for what is kept about a ledger's location, the same through any link to it.
func NameOf(location string) string {
	if resolved, err := filepath.EvalSymlinks(location); err == nil {
		location = resolved
	}
	return fmt.Sprintf("%.32s", chain.Sum([]byte(location)))
}

// Secret reads a private file, which is made by generate on first use. Processes that race to make
// it all get the same one.
func Secret(name string, generate func() ([]byte, error)) ([]byte, error) {
	path, err := Path(name)
	if err != nil {
		return nil, err
	}
	secret, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return secret, err
	}
	if secret, err = generate(); err == nil {
		err = Create(path, secret)
	}
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// Create writes a file that only its owner can read, unless another process has just made it.
func Create(path string, secret []byte) error {
	err := durable.Mkdir(filepath.Dir(path))
	if err == nil {
		err = durable.WriteNewFile(path, secret, 0o600)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// Cache returns the folder for what this user's commands can make again. It need not exist.
func Cache() (string, error) {
	if named := os.Getenv("RECORD_CACHE"); named != "" {
		return named, nil
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "record"), err
}
