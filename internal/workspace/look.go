package workspace

import (
	"context"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/text/apierr"
)

// A Sight is what a place holds. A place that ends in a slash holds no bytes if it is a folder without files.
type Sight struct {
	Place   string
	Present bool
	Content artifact.Content
	Stamp   Stamp // from before the bytes were read
}

// Nothing is the content of an empty file, and of an empty folder.
var Nothing = sync.OnceValue(func() artifact.Content {
	content, _ := artifact.Sum(strings.NewReader(""))
	return content
})

// Look returns what a place holds. It reads the file only if the stat cache does not know it.
func (w *Workspace) Look(ctx context.Context, place string) (Sight, error) {
	if dir, isFolder := strings.CutSuffix(place, "/"); isFolder {
		if info, err := os.Stat(w.FileOf(dir)); err != nil || !info.IsDir() {
			return Sight{Place: place}, nil //nolint:nilerr // no folder is there
		}
		found, err := w.Expand(ctx, Literal(dir))
		return Sight{Place: place, Present: len(found.Places) == 0, Content: Nothing()}, err
	}
	stamp, err := w.StampOf(place)
	if err != nil || !stamp.Exists() {
		return Sight{Place: place}, unreadable(err)
	}
	content, cached := w.cache.get(place, stamp)
	if cached {
		return Sight{place, true, content, stamp}, nil
	}
	if stamp.tick() == clockTick {
		stamp.Settle()
	}
	settled := stamp.unsettled() <= 0
	if content, err = sum(ctx, w.FileOf(place)); err == nil && settled {
		w.Remember(place, stamp, content)
	}
	return Sight{place, true, content, stamp}, err
}

// LookAll is Look on every core.
func (w *Workspace) LookAll(ctx context.Context, places []string) ([]Sight, error) {
	sights := make([]Sight, len(places))
	return sights, inParallel(ctx, len(places), func(ctx context.Context, i int) (err error) {
		sights[i], err = w.Look(ctx, places[i])
		return err
	})
}

// Remember notes the bytes that were read from a file after its stamp had settled, unless it has changed since.
func (w *Workspace) Remember(place string, stamp Stamp, content artifact.Content) {
	if now, err := w.StampOf(place); err == nil && now == stamp {
		w.cache.update(place, func(e *cached) { e.Stamp, e.Content = stamp, content })
	}
}

// NoteRecorded remembers that a path held recorded bytes here.
func (w *Workspace) NoteRecorded(path string, d artifact.Digest) {
	w.cache.update(path, func(e *cached) { e.Recorded = d })
}

// LastRecorded returns the last recorded bytes that a path was seen to hold here, which is what an edit replaced.
func (w *Workspace) LastRecorded(path string) (artifact.Digest, bool) {
	d := w.cache.entry(path).Recorded
	return d, d != artifact.Digest{}
}

func sum(ctx context.Context, name string) (artifact.Content, error) {
	file, err := os.Open(name)
	if err != nil {
		return artifact.Content{}, unreadable(err)
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { file.Close() })()
	content, err := artifact.Sum(file)
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	return content, err
}

func unreadable(err error) error {
	if err == nil {
		return nil
	}
	return apierr.Invalid("%v", err)
}

func inParallel(ctx context.Context, n int, do func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				if err := do(ctx, i); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}
