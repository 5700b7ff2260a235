package folder

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/storage/pack"
)

// Erase implements [storage.Store]. The bytes may also be in a temporary file that a killed writer left.
func (f *Objects) Erase(ctx context.Context, digests ...artifact.Digest) error {
	if len(digests) == 0 {
		return nil
	}
	set := setOf(digests)
	if err := f.eraseLeftovers(set); err != nil {
		return err
	}
	if err := f.packs.Erase(ctx, set); err != nil {
		return err
	}
	return f.removeFiles(digests)
}

func setOf(digests []artifact.Digest) map[artifact.Digest]bool {
	set := make(map[artifact.Digest]bool, len(digests))
	for _, d := range digests {
		set[d] = true
	}
	return set
}

// removeFiles syncs a folder even if the file is gone, since whoever removed it may have died.
func (f *Objects) removeFiles(digests []artifact.Digest) error {
	folders := map[string]bool{}
	for _, d := range digests {
		if err := os.Remove(f.Path(d)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		folders[filepath.Dir(f.Path(d))] = true
	}
	for dir := range folders {
		if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
			delete(folders, dir)
		}
	}
	return syncFolders(folders)
}

func (f *Objects) eraseLeftovers(digests map[artifact.Digest]bool) error {
	sizes := map[int64]bool{}
	for d := range digests {
		if object, err := os.Stat(f.Path(d)); err == nil {
			sizes[object.Size()] = true
		}
	}
	entries, err := os.ReadDir(f.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if err == nil && strings.HasPrefix(entry.Name(), durable.TempPrefix) && entry.Type().IsRegular() {
			err = eraseLeftover(filepath.Join(f.dir, entry.Name()), digests, sizes)
		}
	}
	if err != nil {
		return err
	}
	return durable.SyncDir(f.dir)
}

func eraseLeftover(path string, digests map[artifact.Digest]bool, sizes map[int64]bool) error {
	var holds bool
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case pack.IsTemp(path) && time.Since(info.ModTime()) > abandonedAfter:
		// A power loss may have wiped the very header that would say what it holds.
		holds = true
	case pack.IsTemp(path):
		holds, err = pack.Holds(path, digests)
	case info.Size() < pack.ObjectLimit || sizes[info.Size()]:
		hash, sumErr := sumFile(path)
		holds, err = digests[artifact.Digest(hash)], sumErr
	}
	if err == nil && holds {
		err = os.Remove(path)
	}
	// Its writer may have finished with it meanwhile.
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
