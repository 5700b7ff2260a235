package folder

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/storage/keyring"
)

// InProject is the name of a ledger's folder inside the project that it serves.
const InProject = ".record"

// A Folder is a [storage.Place].
type Folder struct {
	*Log
	*Objects
	keyring.Folder
	dir    string
	traits storage.Traits
}

// HasChain reports whether a folder has a ledger's chain.
func HasChain(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ChainDir))
	return err == nil && info.IsDir()
}

// holdsLedger is HasChain for a folder that a user named, which may be a project with a chain/ of
// its own. One more sign is enough, so that a damaged ledger still opens.
func holdsLedger(dir string) bool {
	return HasChain(dir) && slices.ContainsFunc([]string{"chain/000000000001.jsonl", "objects", "durable"}, func(name string) bool {
		// A disk that fails says nothing about whether a ledger is there.
		_, err := os.Stat(filepath.Join(dir, name))
		return !errors.Is(err, fs.ErrNotExist)
	})
}

// Find returns the ledger in a folder that a user named, which may be the project that it serves.
func Find(dir string) (string, bool) {
	if holdsLedger(dir) {
		return dir, true
	}
	dir = filepath.Join(dir, InProject)
	return dir, HasChain(dir)
}

// Open returns the ledger in dir, and reads nothing of it yet.
func Open(dir string, options Options) *Folder {
	log := NewLog(dir, options)
	f := &Folder{
		Log: log, Objects: log.objects, Folder: keyring.Folder(filepath.Join(dir, "keys")), dir: dir,
		traits: storage.Traits{Address: dir, IndexDir: filepath.Join(dir, "index"), Rewritable: true, UpgradesOnWrite: true},
	}
	_, err := os.Stat(filepath.Join(dir, lockFile))
	if f.traits.Published = err != nil; f.traits.Published && IsRelease(dir) {
		f.traits.ReadOnly = RefuseWrite()
	}
	if refusal := RefuseRoot(dir); refusal != nil && f.traits.ReadOnly == nil {
		f.traits.Published, f.traits.ReadOnly = true, refusal
	}
	f.packs.LeaveNoTrace = f.traits.Published
	return f
}

// Traits implements [storage.Place].
func (f *Folder) Traits() storage.Traits { return f.traits }

const bucketFile = "bucket"

// Bucket implements [storage.Place].
func (f *Folder) Bucket(context.Context) (string, error) {
	note, err := os.ReadFile(filepath.Join(f.dir, bucketFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(note), err
}

// SetBucket implements [storage.Place].
func (f *Folder) SetBucket(_ context.Context, note string) error {
	return durable.WriteNewFile(filepath.Join(f.dir, bucketFile), []byte(note), 0o666)
}

// Close implements [storage.Place].
func (f *Folder) Close() error {
	f.streak.stop()
	return nil
}

// disposable lists for git what even a reader may change, which would stop a checkout if it were tracked.
const disposable = "/index/\n/index.lock\n/lock\n/objects/packs/lock\n" + durable.TempPrefix + "*\n"

// Create lays out a ledger with no events, or finishes doing so.
func Create(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return rules.Invalid("%s is a file, and a ledger is a folder", dir)
	}
	if err := RefuseRoot(dir); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// Another process that is making the same ledger starts with chain/.
	other := func(entry fs.DirEntry) bool { return entry.Name() != "lost+found" && entry.Name() != "chain" }
	if slices.ContainsFunc(entries, other) && !holdsLedger(dir) {
		return rules.Invalid("%s holds other files; give the ledger a new or empty folder", dir)
	}
	if err := durable.Mkdir(filepath.Join(dir, "chain")); err != nil {
		return err
	}
	if err := durable.Mkdir(filepath.Join(dir, "objects")); err != nil {
		return err
	}
	attributes := filepath.Join(dir, ".gitattributes")
	if _, err := os.Stat(attributes); err == nil {
		return nil
	}
	if err := durable.WriteFile(filepath.Join(dir, IgnoreFile), []byte(disposable), 0o666); err != nil {
		return err
	}
	return durable.WriteFile(attributes, []byte("* -text\n"), 0o666)
}
