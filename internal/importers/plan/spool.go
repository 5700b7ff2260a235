package plan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// Spool keeps artifacts' bytes in a temporary file between checking and writing. What is written
// is then what was checked, even if the source changes, and memory does not grow with payloads.
type Spool struct {
	recent   []byte // what follows the file's bytes; a small import needs no file
	file     *os.File
	unlinked bool
	size     int64
}

const spoolInMemory = 1 << 20

// Blob is a stretch of a Spool.
type Blob struct{ offset, size int64 }

// Size is the blob's length in bytes.
func (b Blob) Size() int64 { return b.size }

// Keep copies data into the spool.
func (s *Spool) Keep(data []byte) (Blob, error) {
	if len(s.recent) > spoolInMemory {
		if err := s.flush(); err != nil {
			return Blob{}, err
		}
	}
	blob := Blob{s.size, int64(len(data))}
	s.recent, s.size = append(s.recent, data...), s.size+blob.size
	return blob, nil
}

func (s *Spool) flush() error {
	if s.file == nil {
		file, err := os.CreateTemp("", "record-import-")
		if err != nil {
			return fmt.Errorf("make a temporary file for the import: %w", err)
		}
		s.file = file
		s.unlinked = os.Remove(file.Name()) == nil // where that works, a crash leaves nothing behind
	}
	if _, err := s.file.Write(s.recent); err != nil {
		return fmt.Errorf("write the import's temporary file: %w", err)
	}
	s.recent = s.recent[:0]
	return nil
}

// Open reads a blob back, until the next Keep.
func (s *Spool) Open(b Blob) io.Reader {
	if at := b.offset - (s.size - int64(len(s.recent))); at >= 0 {
		return bytes.NewReader(s.recent[at : at+b.size])
	}
	return io.NewSectionReader(s.file, b.offset, b.size)
}

// Close removes the temporary file.
func (s *Spool) Close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	if !s.unlinked {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return err
}
