package folder

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage"
)

const (
	linkStart    = 128 // enough of a line to hold its seq
	segmentDir   = "chain"
	segmentLimit = 32 << 20 // a change is never split, so a segment may end a little later

	firstBlock = 8 << 10
)

// A segment is a file of the chain, known by the seq of its first event.
type segment uint64

func (s segment) name() string { return fmt.Sprintf("%s/%012d.jsonl", segmentDir, uint64(s)) }

func (l *Log) path(s segment) string { return filepath.Join(l.dir, filepath.FromSlash(s.name())) }

// segments lists the files in order, passing over strangers such as an editor's backups.
func (l *Log) segments() ([]segment, error) {
	entries, err := os.ReadDir(filepath.Join(l.dir, segmentDir))
	var found []segment
	for _, entry := range entries {
		first, err := strconv.ParseUint(strings.TrimSuffix(entry.Name(), ".jsonl"), 10, 64)
		if err == nil && segment(first).name() == segmentDir+"/"+entry.Name() {
			found = append(found, segment(first))
		}
	}
	return found, err
}

// runs yields f's bytes from offset on, cut at the ends of lines. The runs start small, as most
// readers want only a few events.
func runs(f *os.File, offset int64) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for size := firstBlock; ; size = min(4*size, storage.FullBlock) {
			run, err := readRun(f, offset, size)
			if (len(run) == 0 && err == nil) || !yield(run, err) || err != nil {
				return
			}
			offset += int64(len(run))
		}
	}
}

func readRun(f *os.File, offset int64, size int) ([]byte, error) {
	buf := storage.BlockData(size)
	n, err := f.ReadAt(buf, offset)
	if err == io.EOF {
		return buf[:n], nil
	}
	if err != nil {
		return nil, err
	}
	if end := bytes.LastIndexByte(buf, '\n'); end >= 0 {
		return buf[:end+1], nil
	}
	if size > chain.MaxLine {
		return buf, nil
	}
	return readRun(f, offset, min(4*size, chain.MaxLine+1))
}

// seek finds, by bisection, the offset of the first line whose seq is at least want.
func seek(f *os.File, want uint64) (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	low, high := int64(0), info.Size()
	r := bufio.NewReaderSize(nil, 2048)
	for high-low > firstBlock {
		middle := (low + high) / 2
		r.Reset(io.NewSectionReader(f, middle, chain.MaxLine+linkStart))
		// A failed read only makes the search start lower; the scan below reports it.
		rest, _ := r.ReadBytes('\n')
		start, _ := r.Peek(linkStart)
		if seq, _, ok := chain.ParseSeq(start); ok && seq <= want {
			low = middle + int64(len(rest))
		} else {
			high = middle
		}
	}
	for run, err := range runs(f, low) {
		if err != nil {
			return 0, err
		}
		for line := range bytes.Lines(run) {
			if seq, _, ok := chain.ParseSeq(line); ok && seq >= want {
				return low, nil
			}
			low += int64(len(line))
		}
	}
	return low, nil
}

func lastLine(lines []byte) []byte {
	return lines[bytes.LastIndexByte(lines[:max(len(lines)-1, 0)], '\n')+1:]
}

// cutAfter drops whatever follows the line with the given seq, and reports whether it is in run.
func cutAfter(run []byte, through uint64) ([]byte, bool) {
	if seq, _, ok := chain.ParseSeq(lastLine(run)); through == storage.End || (ok && seq < through) {
		return run, false
	}
	end := 0
	for line := range bytes.Lines(run) {
		end += len(line)
		if seq, _, ok := chain.ParseSeq(line); ok && seq == through {
			return run[:end], true
		}
	}
	return run, false
}
