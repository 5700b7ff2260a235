// Package release writes and checks the folder of a release. The folder is laid out as a ledger
// whose chain ends with the release, so every command that reads a ledger can read it.
package release

import (
	"bytes"
	"io"
	"os"
	"path/filepath"

	"github.com/record/record/internal/rules/publish"
)

// The parts of a release.
const (
	ManifestFile   = "SHA256SUMS"
	CheckpointFile = "checkpoint"
	PictureFile    = "lineage.svg"
	GuideFile      = "README.md"

	attributesFile = ".gitattributes"
	ignoreFile     = ".gitignore"
	chainDir       = "chain"
	objectsDir     = "objects"
)

// Is reports whether dir is a release. One that has lost a part still is, so that the loss is
// reported, and a ledger with a manifest or a checkpoint beside it is not.
func Is(dir string) bool {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	if has(chainDir) {
		return has(publish.FilesDir) || listsFiles(dir)
	}
	return has(CheckpointFile) && listsFiles(dir)
}

// Around returns the release that dir is in, or "". A folder with a ledger of its own is in none.
func Around(dir string) string {
	at, err := filepath.Abs(dir)
	for ; err == nil && at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, ".record")); err == nil {
			break
		}
		// Any project may have folders named chain and files.
		if _, err := os.Stat(filepath.Join(at, CheckpointFile)); (err == nil || listsFiles(at)) && Is(at) {
			return at
		}
	}
	return ""
}

func listsFiles(dir string) bool {
	f, err := openPart(dir, ManifestFile)
	if err != nil {
		return false
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 80))
	return bytes.Contains(start, []byte("  "+publish.FilesDir+"/"))
}

// openPart opens a file of a release, and does not wait on a pipe in its place.
func openPart(dir, name string) (*os.File, error) {
	path := filepath.Join(dir, name)
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, os.ErrNotExist
	}
	return os.Open(path)
}
