package ledger

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/record/record/internal/custody/release"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/storage/folder"
)

func init() { backEnds[""] = backEnd{open: openFolder, create: createFolder} }

// holdsLedger is isLedger for a folder that a user named, which may be a project with a chain/ of
// its own. One more sign is enough, so that a damaged ledger still opens.
func holdsLedger(dir string) bool {
	return isLedger(dir) && slices.ContainsFunc([]string{"chain/000000000001.jsonl", "objects", "durable"}, func(name string) bool {
		// A disk that fails says nothing about whether a ledger is there.
		_, err := os.Stat(filepath.Join(dir, name))
		return !errors.Is(err, fs.ErrNotExist)
	})
}

func openFolder(_ context.Context, s *shared) error {
	if !holdsLedger(s.address) {
		if !isLedger(filepath.Join(s.address, folderName)) {
			return noLedger("there is no ledger in " + s.address)
		}
		s.address = filepath.Join(s.address, folderName)
	}
	dir := s.address
	// A ledger with no lock was never written in this place. It may be a published copy, to which
	// reading should add nothing.
	_, err := os.Stat(filepath.Join(dir, "lock"))
	var log storage.Log = folder.NewLog(dir, folder.Options{LockWait: s.options.LockWait, Now: s.options.Now, Notify: s.options.Notify})
	var store storage.Store = folder.NewObjects(filepath.Join(dir, "objects"))
	released := err != nil && release.Is(dir)
	if released {
		log, store = release.ReadOnly(log, store)
	}
	s.attach(log, store, filepath.Join(dir, "index"), err != nil)
	if released {
		// The engine would otherwise make an index there before the log refuses.
		s.engine.RefuseWrites = release.RefuseWrite()
	}
	return nil
}

func createFolder(ctx context.Context, s *shared) error {
	if err := makeFolder(s.address); err != nil {
		return err
	}
	return openFolder(ctx, s)
}

// makeFolder lays out a ledger with no events, or finishes doing so.
func makeFolder(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return rules.Invalid("%s is a file, and a ledger is a folder", dir)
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
	return durable.WriteFile(attributes, []byte("* -text\n"), 0o666)
}
