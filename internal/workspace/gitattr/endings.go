package gitattr

import (
	"bufio"
	"errors"
	"io"
	"os"
)

// endings is what git's convert.c looks at to decide whether, and how, a file is converted.
type endings struct {
	lf, crlf bool
	binary   bool
}

// scan reads a file. With stopIfBinary it reads no further than the first byte that proves it binary.
func scan(path string, stopIfBinary bool) (endings, error) {
	var e endings
	f, err := os.Open(path)
	if err != nil {
		return e, err
	}
	defer f.Close()
	var printable, other int64
	var last byte
	for r := bufio.NewReaderSize(f, 64<<10); !e.binary || !stopIfBinary; {
		c, err := r.ReadByte()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return e, err
		}
		e.binary = e.binary || c == 0 || last == '\r' && c != '\n'
		switch {
		case c >= ' ' && c != 0x7f, c == '\b', c == '\t', c == '\f', c == 0x1b:
			printable++
		case c == '\n' && last == '\r':
			e.crlf = true
		case c == '\n':
			e.lf = true
		case c != '\r':
			other++
		}
		last = c
	}
	const dosEndOfFile = 0x1a
	if last == dosEndOfFile {
		other--
	}
	e.binary = e.binary || last == '\r' || printable>>7 < other
	return e, nil
}
