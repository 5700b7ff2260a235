package folder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/storage/pack"
)

const (
	packsDir = "packs"
	// Programs that know only an earlier format would neither find nor erase what is in a pack.
	firstFormatWithPacks = 2
	// A file system merges or overlaps the fsyncs that are made at once.
	syncsAtOnce = 32
)

// Objects is a [storage.Store] that keeps small objects in packs, and each other one in a file.
type Objects struct {
	dir    string
	packs  *pack.Packs
	holder pack.Holder
}

// NewObjects returns the store in dir, which is made on first use.
func NewObjects(dir string) *Objects {
	return &Objects{dir: dir, packs: pack.New(filepath.Join(dir, packsDir), storage.DefaultLockWait), holder: pack.Holder{Dir: dir, Perm: 0o666}}
}

// Path returns the file that holds the bytes with digest d, if they have a file of their own.
func (f *Objects) Path(d artifact.Digest) string {
	name := d.String()
	return filepath.Join(f.dir, name[:2], name[2:])
}

// Stage implements [storage.Store].
func (f *Objects) Stage(ctx context.Context, r io.Reader) (storage.Staged, error) {
	var file *stagedFile
	held, err := f.holder.Take(ctx, r, func(all io.Reader) (err error) {
		file, err = f.stageFile(all)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case file != nil:
		return file, nil
	}
	return held, nil
}

type stagedFile struct {
	temp    string // empty once the file has its name, or is discarded
	named   bool
	content artifact.Content
}

func (f *Objects) stageFile(r io.Reader) (*stagedFile, error) {
	temp, err := durable.CreateTempIn(f.dir, "", 0o444)
	if err != nil {
		return nil, err
	}
	s := &stagedFile{temp: temp.Name()}
	if s.content, err = artifact.Sum(io.TeeReader(r, temp)); err == nil {
		err = durable.Sync(temp)
	}
	if err = errors.Join(err, temp.Close()); err != nil {
		s.Discard()
		return nil, err
	}
	return s, nil
}

func (s *stagedFile) Content() artifact.Content { return s.content }

func (s *stagedFile) Discard() {
	if s.temp != "" {
		_ = os.Remove(s.temp)
		s.temp = ""
	}
}

// Keep implements [storage.Store].
func (f *Objects) Keep(ctx context.Context, format int, objects []storage.Staged) error {
	var small []*pack.Held
	var files []*stagedFile
	for _, object := range objects {
		switch object := object.(type) {
		case *pack.Held:
			small = append(small, object)
		case *stagedFile:
			files = append(files, object)
		default:
			return storage.ErrNotStaged
		}
	}
	if format >= firstFormatWithPacks {
		if err := f.keepPacked(ctx, small); err != nil {
			return err
		}
		return f.keepFiles(files)
	}
	more := make([]*stagedFile, len(small))
	defer func() {
		for _, file := range more {
			if file != nil {
				file.Discard()
			}
		}
	}()
	var group errgroup.Group
	group.SetLimit(syncsAtOnce)
	for i, held := range small {
		group.Go(func() error {
			data, err := held.Bytes()
			if err == nil {
				more[i], err = f.stageFile(bytes.NewReader(data))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return f.keepFiles(append(files, more...))
}

// keepPacked also removes the files that the objects had under format 1. Readers would prefer those, and
// they may be damaged.
func (f *Objects) keepPacked(ctx context.Context, objects []*pack.Held) error {
	if err := f.packs.Keep(ctx, objects); err != nil {
		return err
	}
	var older []artifact.Digest
	for _, held := range objects {
		if _, err := os.Lstat(f.Path(held.Content().Digest)); !errors.Is(err, fs.ErrNotExist) {
			older = append(older, held.Content().Digest)
		}
	}
	return f.removeFiles(older)
}

// keepFiles replaces an object that is there already, which mends a damaged one. It syncs each folder once.
func (f *Objects) keepFiles(files []*stagedFile) error {
	if len(files) == 0 {
		return nil
	}
	// The subfolders' names are synced even if they are there, since whoever made them may have died.
	folders := map[string]bool{f.dir: true}
	for _, s := range files {
		path := f.Path(s.content.Digest)
		if dir := filepath.Dir(path); !folders[dir] {
			if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
				return err
			}
			folders[dir] = true
		}
		var err error
		switch {
		case s.named:
			_, err = os.Stat(path)
		case s.temp == "":
			err = storage.ErrNotStaged
		default:
			err = durable.Move(s.temp, path)
		}
		if err != nil {
			return err
		}
		s.temp, s.named = "", true
	}
	return syncFolders(folders)
}

func syncFolders(folders map[string]bool) error {
	var group errgroup.Group
	group.SetLimit(syncsAtOnce)
	for dir := range folders {
		group.Go(func() error { return durable.SyncDir(dir) })
	}
	return group.Wait()
}

// Open implements [storage.Store].
func (f *Objects) Open(ctx context.Context, d artifact.Digest) (io.ReadCloser, error) {
	// Opening a pipe that was left in an object's place would wait for ever.
	if info, err := os.Stat(f.Path(d)); !errors.Is(err, fs.ErrNotExist) && (err != nil || info.Mode().IsRegular()) {
		file, err := os.Open(f.Path(d))
		if err == nil {
			return file, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	data, err := f.packs.Read(ctx, d)
	if errors.Is(err, artifact.ErrMissing) {
		err = fmt.Errorf("%w: %s is not there, and no pack has it", err, f.Path(d))
	}
	if err != nil {
		return nil, err
	}
	return io.NopCloser(bytes.NewReader(data)), nil
}
