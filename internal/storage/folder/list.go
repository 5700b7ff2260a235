package folder

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/storage"
)

// List implements [storage.Store].
func (f *Objects) List(ctx context.Context) iter.Seq2[storage.Listed, error] {
	return func(yield func(storage.Listed, error) bool) {
		goOn := true
		visit := func(d artifact.Digest, size int64) bool {
			goOn = yield(storage.Listed{Digest: d, Size: size}, nil)
			return goOn && ctx.Err() == nil
		}
		err := f.packs.Each(visit)
		if err == nil && goOn {
			err = f.eachFile(visit)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil && goOn {
			yield(storage.Listed{}, err)
		}
	}
}

func (f *Objects) eachFile(visit func(d artifact.Digest, size int64) bool) error {
	folders, err := os.ReadDir(f.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, sub := range folders {
		if len(sub.Name()) != 2 || sub.Type().IsRegular() {
			continue
		}
		files, err := os.ReadDir(filepath.Join(f.dir, sub.Name()))
		if err != nil {
			return err
		}
		for _, file := range files {
			d, nameErr := artifact.ParseDigest(sub.Name() + file.Name())
			info, err := file.Info()
			if nameErr != nil || errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if err != nil || !visit(d, info.Size()) {
				return err
			}
		}
	}
	return err
}

// Sizes returns the bytes of the files in a ledger's folder, as chain, objects, index and other. What it cannot read counts as empty.
func Sizes(dir string) map[string]int64 {
	sizes := map[string]int64{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				top, _, _ := strings.Cut(path, "/")
				if top != ChainDir && top != ObjectsDir && top != "index" {
					top = "other"
				}
				sizes[top] += info.Size()
			}
		}
		return nil
	})
	return sizes
}
