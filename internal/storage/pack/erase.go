package pack

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/storage/durable"
)

// Erase removes every copy of some objects. It also removes whatever is not a whole frame, since a torn or
// damaged stretch may be part of one of them.
func (p *Packs) Erase(ctx context.Context, digests map[artifact.Digest]bool) error {
	return p.remove(ctx, digests, true)
}

// Drop frees the room of some objects, and keeps all other bytes.
func (p *Packs) Drop(ctx context.Context, digests map[artifact.Digest]bool) error {
	return p.remove(ctx, digests, false)
}

func (p *Packs) remove(ctx context.Context, digests map[artifact.Digest]bool, scraps bool) error {
	if _, err := os.Stat(p.dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	w, err := p.begin(ctx, p.LockWait)
	if err != nil {
		return err
	}
	defer w.end()
	packs, err := p.list()
	if err != nil {
		return err
	}
	for _, n := range packs {
		found, err := p.contentsOf(n)
		if err == nil && ((scraps && !found.tidy) || slices.ContainsFunc(found.frames, func(f frame) bool { return f.state == whole && digests[f.digest] })) {
			err = w.replace(n, digests, scraps)
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	// An erasure that was killed may have unlinked a pack, and not synced the folder.
	return durable.SyncDir(p.dir)
}

// replace makes what is to stay durable in a new pack, and only then unlinks the old one.
func (w *writer) replace(old number, digests map[artifact.Digest]bool, scraps bool) error {
	data, err := os.ReadFile(w.path(old))
	if err != nil {
		return err
	}
	text, frames, tidy := without(data, digests, scraps)
	n, err := w.next()
	if err != nil {
		return err
	}
	// The last pack has a successor even if that is empty, so that no number is used twice.
	if len(text) > 0 || n == old+1 || old == w.tail.pack {
		temp, err := createTemp(w.tempDir, 0o666)
		if err != nil {
			return err
		}
		if _, err = temp.Write(text); err == nil {
			err = durable.Sync(temp)
		}
		if err = errors.Join(err, temp.Close()); err == nil {
			err = durable.Rename(temp.Name(), w.path(n))
		}
		if err != nil {
			_ = os.Remove(temp.Name())
			return err
		}
		w.note(n, frames)
		w.tail = tail{pack: n, size: int64(len(text)), closed: !tidy}
	}
	w.mu.Lock()
	delete(w.scanned, old)
	w.mu.Unlock()
	return durable.Remove(w.path(old))
}

// without returns a pack's bytes less some objects. Scraps that stay go last, where no size in them can
// lead a scan past a whole frame.
func without(data []byte, digests map[artifact.Digest]bool, scraps bool) (text []byte, frames []frame, tidy bool) {
	found, _ := scan(bytes.NewReader(data), 0, int64(len(data)))
	text = make([]byte, 0, len(data))
	var rest []byte
	var done int64
	for _, f := range found.frames {
		body := data[f.body():][:f.size]
		if f.state == converted && scraps && !digests[f.digest] {
			rest = append(append(append(rest, data[f.start:f.body()]...), body...), "\r\n"...)
		}
		if f.state != whole {
			continue
		}
		if !scraps && done < int64(f.start) {
			rest = append(rest, data[done:f.start]...)
		}
		if done = f.end(); !digests[f.digest] {
			f.start = uint32(len(text))
			text, frames = appendFrame(text, f.digest, body), append(frames, f)
		}
	}
	if !scraps && done < int64(len(data)) {
		rest = append(rest, data[done:]...)
	}
	return append(text, rest...), frames, len(rest) == 0
}

// IsTemp reports whether a temporary file has frames in it, by its name.
func IsTemp(name string) bool { return strings.HasSuffix(name, suffix) }

// Holds reports whether a file has a frame, whole or not, of one of some objects.
func Holds(path string, digests map[artifact.Digest]bool) (bool, error) {
	found, err := scanFile(path)
	return slices.ContainsFunc(found.frames, func(f frame) bool { return digests[f.digest] }), err
}
