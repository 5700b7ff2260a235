package pack

import (
	"bufio"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/storage/durable"
)

// The index is a hash table in one file: a page of header, and then a page for each bucket. A slot has the
// first eight bytes of a digest, a pack's number and an offset. It is never synced.
const (
	indexMagic = "packidx1"
	pageSize   = 1024
	slotSize   = 16
	firstBits  = 2
	mostBits   = 32

	tailAt     = 24
	indexStart = tailAt + 16
)

var order = binary.LittleEndian

// A spot is where a frame starts.
type spot struct {
	pack  number
	start uint32
}

// A tail says how far the packs are synced and indexed. It may lag, but never leads.
type tail struct {
	pack   number
	size   int64
	closed bool // the pack is torn or damaged, so nothing is appended to it
}

type index struct {
	file *os.File
	bits uint64 // there are 1<<bits buckets
	salt uint64 // so that nobody can choose objects that share a bucket
	tail tail
}

var errNoIndex = errors.New("the index of the packs is missing or unusable")

func openIndex(path string, flag int) (*index, error) {
	file, err := durable.OpenFile(path, flag, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNoIndex
	}
	if err != nil {
		return nil, err
	}
	var head [indexStart]byte
	_, err = file.ReadAt(head[:], 0)
	x := &index{file: file, bits: order.Uint64(head[8:]), salt: order.Uint64(head[16:])}
	if err != nil || string(head[:8]) != indexMagic || x.bits < firstBits || x.bits > mostBits || x.salt%2 == 0 {
		_ = file.Close()
		return nil, errNoIndex
	}
	if text := head[tailAt:]; order.Uint32(text[12:]) == crc32.ChecksumIEEE(text[:12]) {
		x.tail = tail{number(order.Uint32(text)), int64(order.Uint32(text[4:])), text[8] == 1}
	}
	return x, nil
}

// intact reports whether the file has all its buckets, which a power loss may have taken.
func (x *index) intact() bool {
	info, err := x.file.Stat()
	return err == nil && info.Size() == pageSize*(1+1<<x.bits)
}

func (x *index) close() { _ = x.file.Close() }

func (x *index) bucket(key uint64) int64 { return int64(key * x.salt >> (64 - x.bits)) }

// slot returns the offset of the slot that has a digest, or else of a free one, or else 0.
func (x *index) slot(d artifact.Digest) (offset int64, at spot, err error) {
	var page [pageSize]byte
	key := order.Uint64(d[:])
	start := pageSize * (1 + x.bucket(key))
	if _, err := x.file.ReadAt(page[:], start); err != nil {
		return 0, spot{}, err
	}
	for i := 0; i < pageSize; i += slotSize {
		at = spot{number(order.Uint32(page[i+8:])), order.Uint32(page[i+12:])}
		if at.pack == 0 || order.Uint64(page[i:]) == key {
			return start + int64(i), at, nil
		}
	}
	return 0, spot{}, nil
}

func (x *index) find(d artifact.Digest) (spot, bool) {
	_, at, err := x.slot(d)
	return at, err == nil && at.pack != 0
}

func (x *index) put(p *Packs, d artifact.Digest, at spot) error {
	offset, _, err := x.slot(d)
	for err == nil && offset == 0 {
		if err = x.rewrite(p, x.bits+1); err == nil {
			offset, _, err = x.slot(d)
		}
	}
	if err != nil {
		return err
	}
	_, err = x.file.WriteAt(order.AppendUint32(order.AppendUint32(d[:8:8], uint32(at.pack)), at.start), offset)
	return err
}

func (x *index) setTail(t tail) error {
	text := make([]byte, 12, 16)
	order.PutUint32(text, uint32(t.pack))
	order.PutUint32(text[4:], uint32(t.size))
	if t.closed {
		text[8] = 1
	}
	_, err := x.file.WriteAt(order.AppendUint32(text, crc32.ChecksumIEEE(text)), tailAt)
	return err
}

func newIndex(p *Packs) (*index, error) {
	var salt [8]byte
	_, _ = rand.Read(salt[:])
	x := &index{salt: order.Uint64(salt[:]) | 1}
	return x, x.rewrite(p, firstBits)
}

// rewrite replaces the file with one of twice the buckets, or makes the first.
func (x *index) rewrite(p *Packs, bits uint64) error {
	temp, err := durable.CreateTemp(p.tempDir, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name()) // it is gone once it has its name
	grown := index{bits: bits, salt: x.salt, tail: x.tail}
	if err := errors.Join(grown.fill(temp, x), temp.Close()); err != nil {
		return err
	}
	if x.file != nil {
		x.close()
	}
	if err := os.Rename(temp.Name(), p.indexPath()); err != nil {
		return err
	}
	if grown.file, err = durable.OpenFile(p.indexPath(), os.O_RDWR, 0); err != nil {
		return err
	}
	*x = grown
	return x.setTail(x.tail)
}

// fill splits each old bucket in two. A slot that belongs in neither half is rubbish, and is left out.
func (x *index) fill(to io.Writer, old *index) error {
	out, page, halves := bufio.NewWriterSize(to, 64*pageSize), make([]byte, pageSize), make([]byte, 2*pageSize)
	head := make([]byte, pageSize)
	order.AppendUint64(order.AppendUint64(append(head[:0], indexMagic...), x.bits), x.salt)
	_, _ = out.Write(head)
	for bucket := range int64(1) << (x.bits - 1) {
		if old.file != nil {
			if _, err := old.file.ReadAt(page, pageSize*(1+bucket)); err != nil {
				return err
			}
		}
		clear(halves)
		free := [2]int{0, pageSize}
		for slot := range slices.Chunk(page, slotSize) {
			if to := x.bucket(order.Uint64(slot)); order.Uint32(slot[8:]) != 0 && to/2 == bucket {
				free[to%2] += copy(halves[free[to%2]:], slot)
			}
		}
		_, _ = out.Write(halves)
	}
	return out.Flush()
}
