package pack

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/storage/filelock"
)

// A writer is the sole right to change the packs and their index. Whatever the index leads it to is durable.
type writer struct {
	*Packs
	index   *index
	tail    tail
	lagging bool // a hint was not written, so the index must not claim to be complete
	unlock  func() error
}

func (p *Packs) begin(ctx context.Context, wait time.Duration) (*writer, error) {
	lock := filepath.Join(p.dir, "lock")
	unlock, err := filelock.Acquire(ctx, lock, wait)
	if errors.Is(err, fs.ErrNotExist) {
		if err = durable.Mkdir(p.dir); err == nil {
			unlock, err = filelock.Acquire(ctx, lock, wait)
		}
	}
	if err != nil {
		return nil, err
	}
	w := &writer{Packs: p, unlock: unlock}
	if w.index, err = openIndex(p.indexPath(), os.O_RDWR); err == nil && !w.index.intact() {
		w.index.close()
		err = errNoIndex
	}
	if errors.Is(err, errNoIndex) {
		w.index, err = newIndex(p)
	}
	if err != nil {
		return nil, errors.Join(err, unlock())
	}
	w.tail = w.index.tail
	if err := w.catchUp(); err != nil {
		w.lagging = true
		w.end()
		return nil, err
	}
	return w, nil
}

func (w *writer) end() {
	if !w.lagging && w.tail != w.index.tail {
		_ = w.index.setTail(w.tail)
	}
	w.index.close()
	_ = w.unlock()
}

// catchUp takes in what lies past the tail: the work of a writer that died, or all of it if the index is new.
func (w *writer) catchUp() error {
	info, err := os.Stat(w.path(w.tail.pack))
	if _, next := os.Stat(w.path(w.tail.pack + 1)); err == nil && info.Size() == w.tail.size && errors.Is(next, fs.ErrNotExist) {
		return nil
	}
	known := w.tail
	if err != nil || info.Size() < known.size {
		known = tail{}
	}
	packs, err := w.list()
	if err != nil {
		return err
	}
	// Whoever made these names may have died before syncing them.
	if err := errors.Join(durable.Mkdir(w.tempDir), durable.Mkdir(w.dir), durable.SyncDir(w.dir)); err != nil {
		return err
	}
	w.tail = tail{}
	for _, n := range packs {
		switch {
		case n == known.pack && !known.closed:
			w.tail = w.takeIn(n, known.size)
		case n >= known.pack:
			w.tail = w.takeIn(n, 0)
		}
	}
	return nil
}

// takeIn syncs a pack, and indexes it from an offset on. If it cannot, it closes the pack and leaves it to
// readers, so that one bad file does not stop the repair that would make up for it.
func (w *writer) takeIn(n number, from int64) tail {
	end := tail{pack: n, closed: true}
	file, err := durable.OpenFile(w.path(n), os.O_RDWR, 0)
	if err != nil {
		return end
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() < from {
		return end
	}
	end.size = info.Size()
	if found, err := scan(file, from, end.size); err == nil && durable.Sync(file) == nil {
		w.note(n, found.frames)
		end.closed = !found.tidy
	}
	return end
}

// note gives the index the frames of a synced pack. If that fails, the next writer catches up.
func (w *writer) note(n number, frames []frame) {
	for _, f := range frames {
		if f.state == whole && !w.lagging {
			w.lagging = w.index.put(w.Packs, f.digest, spot{n, f.start}) != nil
		}
	}
}

// next returns the number for a new pack.
func (w *writer) next() (number, error) {
	packs, err := w.list()
	last := w.tail.pack
	if len(packs) > 0 {
		last = max(last, packs[len(packs)-1])
	}
	return last + 1, err
}
