package release

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/releases"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/storage/folder"
)

// Each file is synced, so many are written at once.
const writtenAtOnce = 16

// A Draft is a release being written beside its place. It takes that place whole, or not at all.
type Draft struct{ dir, temp string }

// CheckPlace refuses a path that is taken. It returns the path in full, with a link to an empty
// folder followed.
func CheckPlace(dir string) (string, error) {
	if dir == "" {
		return "", rules.Invalid("a release needs the name of a folder")
	}
	place, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(place); errors.Is(err, fs.ErrNotExist) {
		return place, nil
	}
	info, err := os.Stat(place)
	if err != nil || !info.IsDir() {
		return "", rules.Invalid("%s is not a folder, and cannot become one; name a new folder", dir)
	}
	entries, err := os.ReadDir(place)
	if err != nil {
		return "", err
	}
	if len(entries) > 0 {
		return "", rules.Invalid("%s is not empty, and a release overwrites nothing; name a new folder", dir)
	}
	if here, err := os.Stat("."); err == nil && os.SameFile(info, here) {
		return "", rules.Invalid("a release cannot take the place of the working folder; name a new folder")
	}
	return filepath.EvalSymlinks(place)
}

// Start begins a release for a place that CheckPlace returned.
func Start(place string) (*Draft, error) {
	temp := filepath.Join(filepath.Dir(place), durable.TempPrefix+rand.Text())
	d := &Draft{dir: place, temp: temp}
	if err := durable.Mkdir(temp); err != nil {
		return nil, err
	}
	// A rule further up, or in someone's own settings, must neither convert a file nor leave one out.
	err := errors.Join(d.Write(folder.AttributesFile, []byte("* -text -ident -working-tree-encoding\n")), d.Write(folder.IgnoreFile, []byte("!*\n")))
	if err != nil {
		d.Discard()
		return nil, err
	}
	return d, nil
}

// Write adds a small file.
func (d *Draft) Write(name string, data []byte) error {
	return create(filepath.Join(d.temp, name), 0o666, func(f *os.File) error {
		_, err := io.Copy(f, bytes.NewReader(data))
		return err
	})
}

// An Object is stored bytes to publish, and the files that have them.
type Object struct {
	artifact.Content
	Files []releases.ReleasedFile
}

// CopyObjects adds the files of objects, and checks each object on the way.
func (d *Draft) CopyObjects(ctx context.Context, store storage.Store, objects []Object, progress func(done, total int64)) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(writtenAtOnce)
	m := &meter{ctx: ctx, progress: progress}
	for _, o := range objects {
		m.total += o.Size
	}
	for _, o := range objects {
		group.Go(func() error {
			err := d.copyObject(ctx, store, o.Files[0], m)
			for i := 1; err == nil && i < len(o.Files); i++ {
				err = errors.Join(d.copyFile(o.Files[0].Name, o.Files[i]), ctx.Err())
			}
			return err
		})
	}
	return group.Wait()
}

func (d *Draft) copyObject(ctx context.Context, store storage.Store, want releases.ReleasedFile, m *meter) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	stored, err := store.Open(ctx, want.Digest)
	if err != nil {
		return err
	}
	defer stored.Close()
	return create(filepath.Join(d.temp, want.Name), modeOf(want), func(f *os.File) error {
		found, err := artifact.Sum(io.TeeReader(stored, io.MultiWriter(f, m)))
		if err == nil && found != want.Content {
			err = fmt.Errorf("%w %s", artifact.ErrCorrupt, want.Digest)
		}
		return err
	})
}

func modeOf(f releases.ReleasedFile) fs.FileMode {
	if f.Executable {
		return 0o777
	}
	return 0o666
}

// copyFile makes a copy and not a link, so that editing one file leaves the other as it was.
func (d *Draft) copyFile(from string, to releases.ReleasedFile) error {
	object, err := os.Open(filepath.Join(d.temp, from))
	if err != nil {
		return err
	}
	defer object.Close()
	return create(filepath.Join(d.temp, to.Name), modeOf(to), func(f *os.File) error {
		_, err := io.Copy(f, object)
		return err
	})
}

// Finish gives the release its name.
func (d *Draft) Finish() error {
	err := filepath.WalkDir(d.temp, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			err = durable.SyncDir(path)
		}
		return err
	})
	if err != nil {
		return err
	}
	if _, err := CheckPlace(d.dir); err != nil {
		return err
	}
	if err := durable.Remove(d.dir); err != nil {
		return err
	}
	return durable.Rename(d.temp, d.dir)
}

// Discard removes a draft that was not finished.
func (d *Draft) Discard() { _ = os.RemoveAll(d.temp) }

func create(path string, perm fs.FileMode, fill func(*os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if err = fill(f); err == nil {
		err = durable.Sync(f)
	}
	return errors.Join(err, f.Close())
}

// A meter counts what is written to it, and fails once the work is cancelled.
type meter struct {
	ctx         context.Context
	progress    func(done, total int64)
	mu          sync.Mutex
	done, total int64
}

func (m *meter) Write(p []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done += int64(len(p))
	m.progress(m.done, m.total)
	return len(p), m.ctx.Err()
}
