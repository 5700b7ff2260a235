package source

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/text/bounded"
	"github.com/record/record/internal/text/textfile"
)

// MaxRecord is the size of the largest line or event that is read.
const MaxRecord = 64 << 20

// The limits of what a line, and a value, may hold. A ScienceClaw line may have a long series of
// numbers. An OpenLineage event's lists are of datasets and their columns.
var (
	lineLimits  = bounded.JSON{Items: 5_000_000, Members: 4_000_000}
	valueLimits = bounded.JSON{Items: 1_000_000, Members: 4_000_000}
)

// Visit receives one record, which is valid only until it returns.
type Visit func(at Place, record []byte) error

// Lines visits each line of a file that is not blank, without its line ending.
func Lines(path string, visit Visit) error {
	return withText(path, func(text io.Reader) error { return lines(path, text, visit) })
}

// Values visits each JSON value of a file, however they are laid out in lines. The elements of an
// outermost array are visited in its place.
func Values(path string, visit Visit) error {
	return withText(path, func(text io.Reader) error { return values(path, text, visit) })
}

var errSeen = errors.New("the first value has been seen")

// First visits a file's first value, to tell what kind of file it is.
func First(path string, visit Visit) error {
	err := withText(path, func(text io.Reader) error {
		return valuesWithin(lineLimits, path, text, func(at Place, record []byte) error { return cmp.Or(visit(at, record), errSeen) })
	})
	if errors.Is(err, errSeen) {
		return nil
	}
	return err
}

// ValuesOf is Values for text that is at hand. Faults are said to be in a file with the given name.
func ValuesOf(name string, text []byte, visit Visit) error {
	return values(name, bytes.NewReader(text), visit)
}

func withText(path string, read func(io.Reader) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return Place{File: path}.Errorf("not a regular file; save its content in one and import that")
	}
	file, err := os.Open(path)
	if err != nil {
		return Unreadable(err)
	}
	defer file.Close()
	return read(textfile.Decode(file))
}

// A filling reader gives all that it is asked for. A Scanner searches its line again after each read,
// which with short reads takes quadratic time.
type filling struct{ io.Reader }

func (r filling) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Reader.Read(p[n:])
		n += more
	}
	return n, err
}

func lines(path string, text io.Reader, visit Visit) error {
	scanner := bufio.NewScanner(filling{text})
	scanner.Buffer(make([]byte, 64<<10), MaxRecord)
	at := Place{File: path, Line: 1}
	for ; scanner.Scan(); at.Line++ {
		if line := scanner.Bytes(); len(bytes.TrimSpace(line)) > 0 {
			if err := visitText(at, line, lineLimits, visit); err != nil {
				return err
			}
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return tooLarge(at)
	}
	return scanner.Err()
}

func values(path string, text io.Reader, visit Visit) error {
	return valuesWithin(valueLimits, path, text, visit)
}

func valuesWithin(limits bounded.JSON, path string, text io.Reader, visit Visit) error {
	counter := &lineCounter{text: text}
	decoder := jsontext.NewDecoder(counter, jsontext.AllowInvalidUTF8(true))
	for {
		var value jsontext.Value
		var err error
		counter.limit = decoder.InputOffset() + MaxRecord
		if kind := decoder.PeekKind(); kind == ']' || kind == '[' && decoder.StackDepth() == 0 {
			_, err = decoder.ReadToken()
		} else {
			value, err = decoder.ReadValue()
		}
		end := decoder.InputOffset()
		syntax, malformed := errors.AsType[*jsontext.SyntacticError](err)
		switch {
		case errors.Is(err, errLimit):
			return tooLarge(Place{path, counter.lineAt(end)})
		case malformed && errors.Is(err, io.ErrUnexpectedEOF):
			lastText := int64(len(bytes.TrimRight(decoder.UnreadBuffer(), " \t\r\n")))
			return Place{path, counter.lineAt(end + lastText)}.Errorf("%s", explain(err))
		case malformed:
			return counter.blame(path, end, syntax)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case value != nil:
			if err := visitText(Place{path, counter.lineAt(end - int64(len(value)))}, value, limits, visit); err != nil {
				return err
			}
		}
	}
}

func visitText(at Place, record []byte, limits bounded.JSON, visit Visit) error {
	if err := limits.Check(record); err != nil {
		return at.Errorf("the record %v", err)
	}
	if !utf8.Valid(record) {
		return at.Errorf("the text is not UTF-8; save the file as UTF-8")
	}
	return visit(at, record)
}

func tooLarge(at Place) error {
	return at.Errorf("the record is larger than %d MiB, the most that is imported", MaxRecord>>20)
}
