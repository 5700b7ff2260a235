package pack

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/storage/durable"
)

// Keep makes objects durable. It passes over those of which it finds a good copy, and so mends the others.
func (p *Packs) Keep(ctx context.Context, objects []*Held) error {
	if len(objects) == 0 {
		return nil
	}
	w, err := p.begin(ctx, p.LockWait)
	if err != nil {
		return err
	}
	defer w.end()

	type share struct {
		held   map[*Held]bool
		needed int64
	}
	var needed []*Held
	var spools []*spool
	seen, shares := map[artifact.Digest]bool{}, map[*spool]*share{}
	for _, h := range objects {
		s := shares[h.spool]
		if s == nil {
			s = &share{held: map[*Held]bool{}}
			shares[h.spool], spools = s, append(spools, h.spool)
		}
		if s.held[h] = true; seen[h.content.Digest] {
			continue
		}
		seen[h.content.Digest] = true
		if _, stored := p.readHinted(w.index, h.content.Digest); !stored {
			needed, s.needed = append(needed, h), s.needed+frameSize(h.content.Size)
		}
	}
	var adopted []*spool
	for _, s := range spools {
		if s != nil && s.mayBecomePack(len(shares[s].held), shares[s].needed) {
			adopted, shares[s] = append(adopted, s), nil
		}
	}
	var copied []*Held
	for _, h := range needed {
		if shares[h.spool] != nil {
			copied = append(copied, h)
		}
	}
	for len(copied) > 0 {
		if copied, err = w.append(copied); err != nil {
			return err
		}
	}
	return w.adopt(adopted)
}

// append fills the last pack, or a new one, and returns the objects that it had no room for.
func (w *writer) append(objects []*Held) (rest []*Held, err error) {
	at, flag := w.tail, os.O_WRONLY
	if at.pack == 0 || at.closed || at.size >= packLimit {
		at, flag = tail{}, os.O_WRONLY|os.O_CREATE|os.O_EXCL
		if at.pack, err = w.next(); err != nil {
			return nil, err
		}
	}
	file, err := durable.OpenFile(w.path(at.pack), flag, 0o666)
	if err != nil {
		return nil, err
	}
	frames, err := writeFrames(file, at.size, objects)
	if err == nil {
		err = durable.Sync(file)
	}
	if err = errors.Join(err, file.Close()); err == nil && flag&os.O_CREATE != 0 {
		err = durable.SyncDir(w.dir)
	}
	if err != nil {
		// After a failed fsync the bytes may be visible yet never reach the disk, so nobody may build on them.
		if durable.Truncate(w.path(at.pack), at.size) != nil {
			w.giveUp(at.pack)
		}
		return nil, err
	}
	w.note(at.pack, frames)
	w.tail = tail{pack: at.pack, size: frames[len(frames)-1].end()}
	return objects[len(frames):], nil
}

// giveUp moves the tail past bytes that can be neither trusted nor taken back.
func (w *writer) giveUp(n number) {
	if info, err := os.Stat(w.path(n)); err == nil {
		w.tail = tail{pack: n, size: info.Size(), closed: true}
	}
}

func writeFrames(file *os.File, at int64, objects []*Held) (frames []frame, err error) {
	out := bufio.NewWriterSize(io.NewOffsetWriter(file, at), int(min(1<<20, int64(len(objects))*frameSize(objects[0].content.Size))))
	var text []byte
	for _, h := range objects {
		data, err := h.Bytes()
		if err != nil {
			return nil, err
		}
		text = appendFrame(text[:0], h.content.Digest, data)
		if _, err := out.Write(text); err != nil {
			return nil, err
		}
		frames = append(frames, frame{digest: h.content.Digest, start: uint32(at), size: uint32(len(data))})
		if at += int64(len(text)); at >= packLimit {
			break
		}
	}
	return frames, out.Flush()
}

// adopt gives spools the names of packs, so that their bytes are written only once.
func (w *writer) adopt(spools []*spool) error {
	if len(spools) == 0 {
		return nil
	}
	first, err := w.next()
	for i := 0; err == nil && i < len(spools); i++ {
		err = spools[i].rename(w.path(first + number(i)))
	}
	if err == nil {
		err = durable.SyncDir(w.dir)
	}
	if err != nil {
		return err
	}
	for i, s := range spools {
		w.tail = tail{pack: first + number(i), size: s.size}
		w.note(w.tail.pack, s.frames)
	}
	return nil
}
