// Package pack keeps small objects many to a file, so that a change syncs one file and not each object.
//
// A pack is a run of frames. A frame is a header line of 88 bytes, the object's bytes, and LF:
//
//	object 6437b3ac38465133ffb63b75273a8db548c558465d79db03fd359c6cd5bd9d85 000003 7da14b04
//	abc
//
// The header has the BLAKE3 digest, the size, and the CRC-32 of what comes before on its line. Packs are
// numbered, and only ever appended to, or replaced under a new number. The index beside them gives hints,
// and nothing that it says, or fails to say, is believed.
package pack

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"strconv"

	"github.com/zeebo/blake3"

	"github.com/record/record/artifact"
)

// ObjectLimit is the size from which an object is too large for a pack.
const ObjectLimit = 256 << 10

const (
	headerWord = "object "
	digestEnd  = len(headerWord) + 64
	sizeEnd    = digestEnd + 7
	headerSize = 88
	// No pack is written that is near this long, so what lies beyond is not read.
	longestRead = 1 << 30
)

// A pack takes no more frames once it has this many bytes.
var packLimit int64 = 32 << 20

// A frame is where an object lies in a pack.
type frame struct {
	digest      artifact.Digest
	start, size uint32 // of the header, and of the object
	state       frameState
}

type frameState uint8

const (
	whole     frameState = iota
	broken               // torn or changed; it reaches to the next header
	converted            // the same, because its line endings became CRLF
)

func frameSize(size int64) int64 { return headerSize + size + 1 }

func (f frame) body() int64 {
	if f.state == converted {
		return int64(f.start) + headerSize + 1
	}
	return int64(f.start) + headerSize
}

func (f frame) end() int64 { return int64(f.start) + frameSize(int64(f.size)) }

func appendFrame(to []byte, d artifact.Digest, data []byte) []byte {
	start := len(to)
	to = fmt.Appendf(to, "%s%x %06d", headerWord, d[:], len(data))
	to = fmt.Appendf(to, " %08x\n", crc32.ChecksumIEEE(to[start:]))
	return append(append(to, data...), '\n')
}

// parseHeader reads the header that text starts with.
func parseHeader(text []byte) (f frame, ok bool) {
	if len(text) < headerSize || !bytes.HasPrefix(text, []byte(headerWord)) {
		return f, false
	}
	var sum [10]byte
	if !bytes.Equal(text[sizeEnd:headerSize-1], fmt.Appendf(sum[:0], " %08x", crc32.ChecksumIEEE(text[:sizeEnd]))) {
		return f, false
	}
	if bytes.HasPrefix(text[headerSize-1:], []byte("\r\n")) {
		f.state = converted
	} else if text[headerSize-1] != '\n' {
		return f, false
	}
	size, err := strconv.ParseUint(string(text[digestEnd+1:sizeEnd]), 10, 32)
	f.size = uint32(size)
	return f, err == nil && size < ObjectLimit && f.digest.UnmarshalText(text[len(headerWord):digestEnd]) == nil
}

func matches(data []byte, d artifact.Digest) bool { return blake3.Sum256(data) == d }

// contents is what a scan found.
type contents struct {
	frames []frame
	tidy   bool // there is nothing but whole frames
}

// scan lists the frames between two offsets. It reads only headers for as long as each leads to the next.
func scan(r io.ReaderAt, at, end int64) (contents, error) {
	var frames []frame
	var text [1 + headerSize]byte
	for end = min(end, longestRead); ; {
		// Each read starts with the LF that ends the frame before.
		seam := text[:min(1+end-at, int64(len(text)))]
		into, from := seam, at-1
		if len(frames) == 0 {
			seam[0], into, from = '\n', seam[1:], at
		}
		if _, err := r.ReadAt(into, from); err != nil && len(into) > 0 {
			return contents{}, err
		}
		if seam[0] == '\n' && at == end {
			return contents{frames, true}, nil
		}
		f, ok := parseHeader(seam[1:])
		if f.start = uint32(at); !ok || f.state != whole || seam[0] != '\n' || f.end() > end {
			break
		}
		frames, at = append(frames, f), f.end()
	}
	if last := len(frames) - 1; last >= 0 {
		frames, at = frames[:last], int64(frames[last].start)
	}
	rest := make([]byte, end-at)
	if _, err := r.ReadAt(rest, at); err != nil {
		return contents{}, err
	}
	return contents{frames: append(frames, salvage(rest, at)...)}, nil
}

// salvage finds the frames in damaged bytes. It believes a size only if the digest bears it out, since an
// object may itself hold text that looks like a header.
func salvage(data []byte, offset int64) (frames []frame) {
	for f, found := nextHeader(data, 0); found; {
		this, body := f, f.body()
		if end := body + int64(f.size); f.state == whole && end <= int64(len(data)) && matches(data[body:end], f.digest) {
			f, found = nextHeader(data, end)
		} else {
			left, ending := data[body:], "\r\n"
			if f, found = nextHeader(data, body); found {
				left = data[body:f.start]
			}
			if this.state != converted {
				this.state, ending = broken, "\n"
			}
			this.size = uint32(len(bytes.TrimSuffix(left, []byte(ending))))
		}
		this.start += uint32(offset)
		frames = append(frames, this)
	}
	return frames
}

func nextHeader(data []byte, at int64) (frame, bool) {
	for ; ; at++ {
		i := bytes.Index(data[at:], []byte(headerWord))
		if i < 0 {
			return frame{}, false
		}
		at += int64(i)
		if f, ok := parseHeader(data[at:]); ok {
			f.start = uint32(at)
			return f, true
		}
	}
}
