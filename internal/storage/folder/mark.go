package folder

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strconv"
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
	text := appendPadded(make([]byte, 0, 160), p.head.Seq, 16)
	text = append(hex.AppendEncode(text, p.head.Hash[:]), ' ')
	text = appendPadded(appendPadded(appendPadded(text, uint64(p.segment), 16), uint64(p.offset), 16), uint64(p.length), 7)
	var sum [4]byte
	binary.BigEndian.PutUint32(sum[:], crc32.ChecksumIEEE(text[:len(text)-1]))
	return append(hex.AppendEncode(text, sum[:]), '\n')
}

// appendPadded is "%0*d " without package fmt, since every turn writes a mark.
func appendPadded(text []byte, n uint64, width int) []byte {
	digits := strconv.AppendUint(make([]byte, 0, 20), n, 10)
	return append(append(append(text, "0000000000000000"[:max(width-len(digits), 0)]...), digits...), ' ')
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

func (l *Log) openMark() (*os.File, error) {
	return durable.OpenFile(filepath.Join(l.dir, markFile), os.O_WRONLY, 0)
}

// rewriteMark ignores failure, which only costs the next process a longer look.
func (l *Log) rewriteMark(p position) {
	if f, err := l.openMark(); err == nil {
		_, _ = f.Write(formatMark(p))
		_ = f.Close()
	}
}
