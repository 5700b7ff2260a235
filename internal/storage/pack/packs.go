package pack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/storage/durable"
)

const suffix = ".pack"

// Packs is a folder of packs, which any number of processes may share.
type Packs struct {
	// LockWait bounds the wait for another process that is changing the packs.
	LockWait time.Duration
	// LeaveNoTrace keeps a reader from mending the index.
	LeaveNoTrace bool

	dir, tempDir string

	mu      sync.Mutex
	scanned map[number]scanned // filled only once the index has failed, or by an erasure
}

// New returns the packs in dir, which is made on first use. Temporary files go into its parent.
func New(dir string, lockWait time.Duration) *Packs {
	return &Packs{LockWait: lockWait, dir: dir, tempDir: filepath.Dir(dir), scanned: map[number]scanned{}}
}

// A number names a pack. The first is 1.
type number uint32

func (n number) name() string { return fmt.Sprintf("%010d%s", uint32(n), suffix) }

func (p *Packs) path(n number) string { return filepath.Join(p.dir, n.name()) }
func (p *Packs) indexPath() string    { return filepath.Join(p.dir, "index") }

// list returns the packs in order, passing over strangers.
func (p *Packs) list() ([]number, error) {
	entries, err := os.ReadDir(p.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var found []number
	for _, entry := range entries {
		n, err := strconv.ParseUint(strings.TrimSuffix(entry.Name(), suffix), 10, 32)
		if err == nil && n > 0 && number(n).name() == entry.Name() {
			found = append(found, number(n))
		}
	}
	return found, err
}

// Read returns an object's bytes. They fail to match the digest only if no pack has a good copy. If none has
// any, the error is [artifact.ErrMissing].
func (p *Packs) Read(ctx context.Context, d artifact.Digest) ([]byte, error) {
	if x, err := openIndex(p.indexPath(), os.O_RDONLY); err == nil {
		data, ok := p.readHinted(x, d)
		if x.close(); ok {
			return data, nil
		}
	}
	// An erasure may move the object to a new pack meanwhile, so a miss counts only if no pack came or went.
	packs, err := p.list()
	for err == nil && len(packs) > 0 {
		data, in, searchErr := p.search(ctx, packs, d)
		if in != 0 {
			p.mendIndex(ctx, in, d)
			return data, nil
		}
		before := packs
		if packs, err = p.list(); err != nil || !slices.Equal(before, packs) {
			continue
		}
		if searchErr != nil || data != nil {
			return data, searchErr
		}
		break
	}
	return nil, cmp.Or(err, artifact.ErrMissing)
}

// readHinted reports whether the index leads to a good copy.
func (p *Packs) readHinted(x *index, d artifact.Digest) ([]byte, bool) {
	at, ok := x.find(d)
	if !ok {
		return nil, false
	}
	file, err := durable.OpenFile(p.path(at.pack), os.O_RDONLY, 0)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	return readWhole(file, int64(at.start), d)
}

func readWhole(r io.ReaderAt, start int64, d artifact.Digest) ([]byte, bool) {
	var header [headerSize]byte
	n, _ := r.ReadAt(header[:], start)
	f, ok := parseHeader(header[:n])
	if !ok || f.digest != d {
		return nil, false
	}
	data := make([]byte, f.size)
	n, _ = r.ReadAt(data, start+headerSize)
	return data, n == len(data) && matches(data, d)
}

// search returns a good copy and its pack, or else any bad copy. A pack that cannot be read hides no other.
func (p *Packs) search(ctx context.Context, packs []number, d artifact.Digest) (data []byte, in number, failure error) {
	for _, n := range slices.Backward(packs) {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		found, err := p.contentsOf(n)
		failure = cmp.Or(failure, err)
		for _, f := range found.with(d) {
			copied, err := readAt(p.path(n), f.body(), int64(f.size))
			if err != nil {
				failure = cmp.Or(failure, err)
			} else if data = copied; matches(data, d) {
				return data, n, nil
			}
		}
	}
	return data, 0, failure
}

func readAt(path string, offset, size int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, size)
	n, err := file.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}

// scanned is a pack's contents with the frames in the order of their digests.
type scanned struct {
	contents
	size     int64
	modified time.Time
}

func byDigest(f frame, d artifact.Digest) int { return bytes.Compare(f.digest[:], d[:]) }

func (s scanned) with(d artifact.Digest) []frame {
	first, _ := slices.BinarySearchFunc(s.frames, d, byDigest)
	end := first
	for end < len(s.frames) && s.frames[end].digest == d {
		end++
	}
	return s.frames[first:end]
}

// contentsOf scans a pack, unless it is as it was the last time. A pack that is gone has no contents.
func (p *Packs) contentsOf(n number) (scanned, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	info, err := os.Stat(p.path(n))
	known, ok := p.scanned[n]
	if err == nil && ok && known.size == info.Size() && known.modified.Equal(info.ModTime()) {
		return known, nil
	}
	delete(p.scanned, n)
	var found contents
	if err == nil && info.Mode().IsRegular() {
		found, err = scanFile(p.path(n))
	}
	if errors.Is(err, fs.ErrNotExist) || (err == nil && !info.Mode().IsRegular()) {
		return scanned{contents: contents{tidy: true}}, nil
	}
	if err != nil {
		return scanned{}, err
	}
	slices.SortFunc(found.frames, func(a, b frame) int { return byDigest(a, b.digest) })
	p.scanned[n] = scanned{found, info.Size(), info.ModTime()}
	return p.scanned[n], nil
}

// scanFile scans a whole file, and starts again if a writer takes a failed write back meanwhile.
func scanFile(path string) (contents, error) {
	file, err := durable.OpenFile(path, os.O_RDONLY, 0)
	if err != nil {
		return contents{}, err
	}
	defer file.Close()
	for try := 1; ; try++ {
		info, err := file.Stat()
		if err != nil {
			return contents{}, err
		}
		if found, err := scan(file, 0, info.Size()); !errors.Is(err, io.EOF) || try == 3 {
			return found, err
		}
	}
}

// mendIndex spares the next reader a search. It does not wait for a writer.
func (p *Packs) mendIndex(ctx context.Context, n number, d artifact.Digest) {
	if p.LeaveNoTrace {
		return
	}
	if w, err := p.begin(ctx, time.Millisecond); err == nil {
		if _, ok := p.readHinted(w.index, d); !ok {
			w.takeIn(n, 0)
		}
		w.end()
	}
}

// Each visits the whole frames, pack by pack, until visit says no.
func (p *Packs) Each(visit func(d artifact.Digest, size int64) bool) error {
	packs, err := p.list()
	for i := 0; err == nil && i < len(packs); i++ {
		var found scanned
		found, err = p.contentsOf(packs[i])
		for _, f := range found.frames {
			if f.state == whole && !visit(f.digest, int64(f.size)) {
				return nil
			}
		}
	}
	return err
}
