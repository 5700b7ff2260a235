package manifest

import (
	"context"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// bufferSize keeps what was just read in the core's own cache while it is hashed.
const bufferSize = 128 << 10

// A hasher is one core's reusable state.
type hasher struct {
	ctx    context.Context
	folder *folder
	sha    hash.Hash
	buffer []byte
	bytes  *atomic.Int64
}

// copy writes a file's bytes to w, which never fails, and returns how many there were.
func (h *hasher) copy(w io.Writer, name string) (size int64, err error) {
	f, err := h.folder.open(name)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	for h.ctx.Err() == nil {
		n, err := f.Read(h.buffer)
		if errors.Is(err, io.EOF) {
			return size, nil
		}
		if err != nil {
			return 0, err
		}
		_, _ = w.Write(h.buffer[:n])
		size += int64(n)
		h.bytes.Add(int64(n))
	}
	return 0, h.ctx.Err()
}

func (h *hasher) digest(name string) (Digest, int64, error) {
	h.sha.Reset()
	size, err := h.copy(h.sha, name)
	return Digest(h.sha.Sum(h.buffer[:0])), size, err
}

// A multiHash hashes one stream in several algorithms.
type multiHash struct {
	like   []Checksum
	hashes []hash.Hash
}

func newMultiHash(like []Checksum) *multiHash {
	m := &multiHash{like: like}
	for _, sum := range like {
		m.hashes = append(m.hashes, sum.Algorithm.facts().new())
	}
	return m
}

func (m *multiHash) add(p []byte) {
	for _, h := range m.hashes {
		h.Write(p)
	}
}

func (m *multiHash) Write(p []byte) (int, error) {
	m.add(p)
	return len(p), nil
}

func (m *multiHash) sums() []Checksum {
	sums := make([]Checksum, len(m.like))
	for i, h := range m.hashes {
		sums[i] = Checksum{m.like[i].Algorithm, string(h.Sum(nil))}
	}
	return sums
}

func asIs(w io.Writer) io.Writer { return w }

// checksums hashes a file, as a filter passes it on, in the algorithm of each of like.
func (h *hasher) checksums(name string, like []Checksum, filter func(io.Writer) io.Writer) ([]Checksum, error) {
	m := newMultiHash(like)
	if _, err := h.copy(filter(m), name); err != nil {
		return nil, err
	}
	return m.sums(), nil
}

// onEveryCore calls do for each number below n, and stops at the first error.
func onEveryCore(ctx context.Context, f *folder, n int, progress func(Progress), do func(h *hasher, i int) error) error {
	var next, finished, bytes atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() error {
			h := &hasher{ctx, f, sha256.New(), make([]byte, bufferSize), &bytes}
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				if err := do(h, i); err != nil {
					return err
				}
				finished.Add(1)
			}
			return ctx.Err()
		})
	}
	if progress == nil || n == 0 {
		return group.Wait()
	}
	done := make(chan error)
	go func() { done <- group.Wait() }()
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	report := func() { progress(Progress{int(finished.Load()), n, bytes.Load()}) }
	for {
		select {
		case <-tick.C:
			report()
		case err := <-done:
			report()
			return err
		}
	}
}
