package excerpt

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage/folder"
)

// These bound what a stranger's folder can make a reader hold.
const (
	largestCheckpoint = 64 << 10
	largestPart       = 512 << 20
	largestEvents     = 4 << 30
)

// ReadPart reads one of the files beside a release's files, other than those that hold events.
func ReadPart(dir, name string) ([]byte, error) {
	f, err := folder.OpenPart(dir, name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if name == folder.CheckpointFile {
		return io.ReadAll(io.LimitReader(f, largestCheckpoint))
	}
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > largestPart {
		return nil, tooLarge(name, largestPart)
	}
	text := make([]byte, info.Size())
	_, err = io.ReadFull(f, text)
	return text, err
}

func tooLarge(name string, limit uint64) error {
	return fault("too-large", "%s is over the limit of %s", name, humanize.IBytes(limit))
}

// readLines reads a file of events, and its digest. It stops after a line that is too short or too
// long to be one, which then fails its check.
func readLines(dir, name string) (lines [][]byte, sum [sha256.Size]byte, err error) {
	f, err := folder.OpenPart(dir, name)
	if err != nil {
		return nil, sum, err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Size() > largestEvents {
		return nil, sum, tooLarge(name, largestEvents)
	}
	const shortestLine = 4 * sha256.Size // its hash and the one before, in hex
	hash := sha256.New()
	for text := bufio.NewReaderSize(io.TeeReader(f, hash), chain.MaxLine+2); ; {
		line, err := text.ReadSlice('\n')
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, sum, err
		}
		if len(line) > 0 {
			lines = append(lines, bytes.Clone(line))
		}
		if err != nil || len(line) < shortestLine {
			return lines, [sha256.Size]byte(hash.Sum(nil)), nil
		}
	}
}
