package folder

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage/durable"
)

const markFile = "durable"

// A position is the end of an event's line in the files.
type position struct {
	head    chain.Head
	segment segment
	offset  int64 // of the byte after the line
	length  int64 // of the line
}

// The mark is the position through which the chain is known to be durable. It is written after
// each fsync and is not synced itself, so it may lag but never leads. Its width is fixed, so that
// it is overwritten in place, and a checksum exposes a torn write.
func formatMark(p position) []byte {
	text := fmt.Appendf(make([]byte, 0, 160), "%016d %x %016d %016d %07d", p.head.Seq, p.head.Hash[:], uint64(p.segment), p.offset, p.length)
	return fmt.Appendf(text, " %08x\n", crc32.ChecksumIEEE(text))
}

// A knownMark is one that this handle has found in order.
type knownMark struct {
	position
	text []byte
}

func (l *Log) remember(p position) *knownMark {
	known := &knownMark{p, formatMark(p)}
	l.known.Store(known)
	return known
}

// unchanged spares a handle that writes again and again from listing the segments.
func (l *Log) unchanged() (position, bool) {
	known := l.known.Load()
	if known == nil || known.segment == 0 || known.offset >= l.segmentLimit {
		return position{}, false
	}
	f, err := durable.OpenFile(filepath.Join(l.dir, markFile), os.O_RDONLY, 0)
	if err != nil {
		return position{}, false
	}
	defer f.Close()
	var text [256]byte
	n, _ := f.Read(text[:])
	info, err := os.Stat(l.path(known.segment))
	return known.position, bytes.Equal(text[:n], known.text) && err == nil && info.Size() == known.offset
}

// readMark returns the zero time if there is no usable mark.
func (l *Log) readMark() (mark position, written time.Time) {
	f, err := os.Open(filepath.Join(l.dir, markFile))
	if err != nil {
		return position{}, written
	}
	defer f.Close()
	text, _ := io.ReadAll(io.LimitReader(f, 256))
	info, statErr := f.Stat()

	var hash string
	_, scanErr := fmt.Sscanf(string(text), "%d %s %d %d %d", &mark.head.Seq, &hash, &mark.segment, &mark.offset, &mark.length)
	hashErr := mark.head.Hash.UnmarshalText([]byte(hash))
	if errors.Join(statErr, scanErr, hashErr) != nil || string(formatMark(mark)) != string(text) || mark.length < 0 || mark.length > chain.MaxLine {
		return position{}, written
	}
	return mark, info.ModTime()
}

// createMark puts a mark where there may be no usable one. It is synced: a power loss that
// left none would make a torn change look like damage.
func (l *Log) createMark(p position) {
	_ = durable.WriteFile(filepath.Join(l.dir, markFile), formatMark(p), 0o666)
}

// writeMark ignores failure: the events are durable, and the next turn finds them past the mark.
func (l *Log) writeMark(text []byte) {
	if f, err := durable.OpenFile(filepath.Join(l.dir, markFile), os.O_WRONLY, 0); err == nil {
		_, _ = f.Write(text)
		_ = f.Close()
	}
}
