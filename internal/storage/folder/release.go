package folder

import (
	"bytes"
	"io"
	"os"
	"path/filepath"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/publish"
)

// The parts of a release.
const (
	ManifestFile   = "SHA256SUMS"
	CheckpointFile = "checkpoint"
	PictureFile    = "lineage.svg"
	GuideFile      = "README.md"
	ProvenanceFile = "provenance.intoto.jsonl"
	CrateFile      = "ro-crate-metadata.json"
	CommandsFile   = "commands.jsonl"

	EventsFile  = publish.ExcerptDir + "/events.jsonl"  // the excerpt as it was chosen
	ReleaseFile = publish.ExcerptDir + "/release.jsonl" // the events of the release itself
	ProofFile   = publish.ExcerptDir + "/proof"

	AttributesFile = ".gitattributes"
	IgnoreFile     = ".gitignore"
	ChainDir       = "chain"
	ObjectsDir     = "objects"
)

// IsRelease reports whether dir is a release. One that has lost a part still is, so that the loss is
// reported, and a ledger with a manifest or a checkpoint beside it is not.
func IsRelease(dir string) bool {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	if has(ChainDir) {
		return has(publish.FilesDir) || listsFiles(dir)
	}
	return HasExcerpt(dir) || has(CheckpointFile) && listsFiles(dir)
}

// HasExcerpt reports whether dir is a release with an excerpt, as those of format 1 are not.
func HasExcerpt(dir string) bool {
	for _, name := range []string{ReleaseFile, ProofFile} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil && (name == ReleaseFile || listsFiles(dir)) {
			return true
		}
	}
	return false
}

// ReleaseAround returns the release that dir is in, or "". A folder with a ledger of its own is in none.
func ReleaseAround(dir string) string {
	at, err := filepath.Abs(dir)
	for ; err == nil && at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, InProject)); err == nil {
			break
		}
		// Any project may have folders named chain and files.
		if _, err := os.Stat(filepath.Join(at, CheckpointFile)); (err == nil || listsFiles(at) || HasExcerpt(at)) && IsRelease(at) {
			return at
		}
	}
	return ""
}

func listsFiles(dir string) bool {
	f, err := OpenPart(dir, ManifestFile)
	if err != nil {
		return false
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 80))
	return bytes.Contains(start, []byte("  "+publish.FilesDir+"/"))
}

// OpenPart opens a file of a release, and does not wait on a pipe in its place.
func OpenPart(dir, name string) (*os.File, error) {
	path := filepath.Join(dir, name)
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, os.ErrNotExist
	}
	return os.Open(path)
}

// RefuseWrite is the answer to anything that would change a release, and so break its signature.
func RefuseWrite() error {
	return rules.Refuse("released", "this folder is a release, which can be read but takes no writes; write to the ledger that it came from")
}
