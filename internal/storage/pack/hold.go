package pack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/durable"
)

// A Holder has this many bytes in memory at most.
var memoryRoom int64 = 8 << 20

// A Holder has small objects from when they are read until they are stored. The first wait in memory. The
// rest go to spools, which are temporary files in the form of packs.
type Holder struct {
	Dir  string      // for the spools; it is made if it is missing
	Perm fs.FileMode // of the spools

	mu       sync.Mutex
	inMemory int64
	filling  *spool
	text     []byte
}

// Held is an object in a [Holder].
type Held struct {
	holder  *Holder
	content artifact.Content
	data    []byte
	spool   *spool
	start   int64
	gone    bool
}

// A spool's fields are guarded by its holder's mutex.
type spool struct {
	holder *Holder
	file   *os.File
	path   string
	frames []frame
	size   int64
	users  int
	spoilt bool // a write failed, so there is more in it than frames
	named  bool // it is a pack now
	seal   func() error
}

var buffers = sync.Pool{New: func() any { return new([ObjectLimit]byte) }}

// Take reads r. It holds the bytes if they are few enough for a pack, and otherwise gives all of them to large.
func (h *Holder) Take(ctx context.Context, r io.Reader, large func(io.Reader) error) (*Held, error) {
	from, _ := r.(storage.FileReader)
	r = storage.Cancellable(ctx, r)
	buffer := buffers.Get().(*[ObjectLimit]byte)
	defer buffers.Put(buffer)
	// io.ReadFull would hide a reader's own io.ErrUnexpectedEOF, and so accept half an upload.
	for size := 0; size < ObjectLimit; {
		n, err := r.Read(buffer[size:])
		if size += n; err == io.EOF && size < ObjectLimit {
			return h.hold(buffer[:size], from.Known)
		} else if err == io.EOF {
			return nil, large(bytes.NewReader(buffer[:]))
		} else if err != nil {
			return nil, err
		}
	}
	return nil, large(io.MultiReader(bytes.NewReader(buffer[:]), r))
}

func (h *Holder) hold(data []byte, known artifact.Content) (*Held, error) {
	held := &Held{holder: h, content: known}
	if known == (artifact.Content{}) || known.Size != int64(len(data)) || !matches(data, known.Digest) {
		held.content = artifact.SumBytes(data)
	}
	full, err := h.place(held, data)
	// A full spool is synced here, while no lock is held and other objects are being read.
	if full != nil {
		err = errors.Join(err, full.seal())
	}
	if err != nil {
		held.Discard()
		return nil, err
	}
	return held, nil
}

func (h *Holder) place(held *Held, data []byte) (full *spool, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.inMemory+int64(len(data)) <= memoryRoom {
		held.data, h.inMemory = bytes.Clone(data), h.inMemory+int64(len(data))
		return nil, nil
	}
	if h.filling == nil {
		file, err := createTemp(h.Dir, h.Perm)
		if err != nil {
			return nil, err
		}
		h.filling = &spool{holder: h, file: file, path: file.Name(), seal: sync.OnceValue(func() error { return errors.Join(durable.Sync(file), file.Close()) })}
	}
	s := h.filling
	held.spool, held.start, s.users = s, s.size, s.users+1
	h.text = appendFrame(h.text[:0], held.content.Digest, data)
	if _, err = s.file.Write(h.text); err == nil {
		s.frames = append(s.frames, frame{digest: held.content.Digest, start: uint32(s.size), size: uint32(len(data))})
		s.size += int64(len(h.text))
	}
	if s.spoilt = err != nil; s.spoilt || s.size >= packLimit {
		full, h.filling = s, nil
	}
	return full, err
}

// createTemp makes a file whose name tells an erasure to look for frames in it.
func createTemp(dir string, perm fs.FileMode) (*os.File, error) {
	return durable.CreateTempIn(dir, suffix, perm)
}

// Content returns the object's digests and size.
func (h *Held) Content() artifact.Content { return h.content }

// Bytes returns the object, which must not be changed.
func (h *Held) Bytes() ([]byte, error) {
	h.holder.mu.Lock()
	data, gone, path := h.data, h.gone, ""
	if h.spool != nil {
		path = h.spool.path
	}
	h.holder.mu.Unlock()
	if gone {
		return nil, errors.New("the object was discarded")
	}
	if path == "" {
		return data, nil
	}
	data, err := readAt(path, h.start+headerSize, h.content.Size)
	if err == nil && !matches(data, h.content.Digest) {
		err = fmt.Errorf("%s no longer holds what was written to it", path)
	}
	return data, err
}

// Discard frees the object's room. A spool goes with its last object, unless it has become a pack.
func (h *Held) Discard() {
	h.holder.mu.Lock()
	defer h.holder.mu.Unlock()
	if h.gone {
		return
	}
	h.holder.inMemory -= int64(len(h.data))
	h.data, h.gone = nil, true
	s := h.spool
	if s == nil {
		return
	}
	if s.users--; s.users > 0 || s.named {
		return
	}
	if h.holder.filling == s {
		h.holder.filling = nil
	}
	_ = s.file.Close()
	_ = os.Remove(s.path)
}

// mayBecomePack reports whether a change has every object of the spool, and needs most of them. If so, the
// spool takes no more.
func (s *spool) mayBecomePack(objects int, neededBytes int64) bool {
	s.holder.mu.Lock()
	defer s.holder.mu.Unlock()
	fit := !s.spoilt && !s.named && objects == len(s.frames) && s.size >= packLimit/8 && neededBytes >= s.size-s.size/8
	if fit && s.holder.filling == s {
		s.holder.filling = nil
	}
	return fit
}

func (s *spool) rename(to string) error {
	if err := s.seal(); err != nil {
		return err
	}
	s.holder.mu.Lock()
	defer s.holder.mu.Unlock()
	if err := os.Rename(s.path, to); err != nil {
		return err
	}
	s.path, s.named = to, true
	return nil
}
