package manifest

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/record/record/internal/text/textfile"
)

const (
	maxLineSize   = 64 << 10
	maxLineErrors = 10
)

// A SyntaxError says why a manifest cannot be read.
type SyntaxError struct {
	File   string
	Line   int // 0 if no one line is at fault
	Reason string
}

func (e *SyntaxError) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Reason
	}
	return fmt.Sprintf("%s: line %d: %s", e.File, e.Line, e.Reason)
}

// Read reads a manifest in any of the forms that the package describes. The file's name is used in
// errors, may tell the algorithm, and names the file that a lone digest stands for. A line may be
// 64 KiB long.
//
// If lines cannot be read, the error joins a [*SyntaxError] for each of the first ten.
func Read(r io.Reader, file string) (*Manifest, error) { return ReadAs(r, file, "") }

// ReadAs is Read for a list whose bare digests are of a given algorithm. It is also the only way to
// have MD5 or SHA-1 digests count.
func ReadAs(r io.Reader, file string, algorithm Algorithm) (*Manifest, error) {
	p := newParser(file, algorithm, newSheet())
	if err := p.read(r); err != nil {
		return nil, err
	}
	if p.unmarked {
		p.sheet.dropMarks()
	}
	if err := p.sheet.dropWeak(algorithm); err != nil && len(p.errs) < maxLineErrors {
		p.errs = append(p.errs, err)
	}
	if len(p.sheet.entries) == 0 && len(p.errs) == 0 {
		p.fail(0, errNoEntries)
	}
	if len(p.errs) > 0 {
		return nil, errors.Join(p.errs...)
	}
	m := &Manifest{Entries: p.sheet.entries, Signature: p.envelope.kind, literal: p.sheet.literal, guessed: p.guessed}
	if p.table {
		m.Folder = dropCommonFolder(m.Entries)
	}
	return m, nil
}

var errNoEntries = errors.New("no entries, so there is nothing to check; see whether it is the right file, and complete")

// A parser reads one file.
type parser struct {
	file           string
	asked, named   Algorithm // by the caller, and by the file's name
	subject        string    // the file that a lone digest stands for
	percentEscapes bool
	sheet          *sheet

	end      byte
	line     int
	envelope envelope
	form     form
	certutil row // waits for its digest on the next line
	errs     []error

	table    bool // it is PowerShell's CSV
	unmarked bool // a line has no mode mark, so a U before a name is none either
	guessed  bool // a line does not name its algorithm
}

func newParser(file string, asked Algorithm, s *sheet) *parser {
	p := &parser{file: file, asked: asked, sheet: s, percentEscapes: isBagManifest(file)}
	p.named, p.subject = readFileName(file)
	return p
}

// read returns a failure to read. Faults of the text go to p.errs.
func (p *parser) read(r io.Reader) error {
	text := bufio.NewReaderSize(textfile.Decode(r), maxLineSize)
	start, err := text.Peek(maxLineSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	p.end = lineEnd(start)
	for err = nil; err == nil && len(p.errs) < maxLineErrors; {
		var line []byte
		line, err = text.ReadSlice(p.end)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			p.fail(p.line+1, errors.New("the line is longer than 64 KiB, so this is not a checksum file"))
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case len(line) > 0:
			p.line++
			p.fail(p.line, p.readLine(string(bytes.TrimSuffix(line, []byte{p.end}))))
		}
	}
	if len(p.errs) == 0 {
		p.fail(p.line, p.envelope.close())
		if p.certutil.name != "" {
			p.fail(p.line, fmt.Errorf("the file ends before the digest of %q", p.certutil.name))
		}
	}
	return nil
}

// lineEnd picks the byte that ends lines. A name in a NUL-separated list may hold LF and CR.
func lineEnd(start []byte) byte {
	for _, end := range []byte{0, '\n', '\r'} {
		if bytes.IndexByte(start, end) >= 0 {
			return end
		}
	}
	return '\n'
}

func (p *parser) fail(line int, err error) {
	if err != nil {
		p.errs = append(p.errs, &SyntaxError{File: p.file, Line: line, Reason: err.Error()})
	}
}

func (p *parser) readLine(line string) error {
	if p.end != 0 {
		line = strings.TrimRight(line, "\r")
	}
	// Files that were joined with cat keep a byte order mark each.
	line, err := p.envelope.unwrap(strings.TrimPrefix(line, "\ufeff"))
	if err != nil {
		return err
	}
	switch trimmed := strings.TrimLeft(line, blanks); {
	case strings.IndexByte(line, 0) >= 0:
		return errors.New("the line holds a NUL byte; save the file as UTF-8")
	case isComment(trimmed) && strings.ContainsAny(line, "\r\n"):
		return errors.New("a comment runs on into other lines; save the file with one kind of line ending")
	case isComment(trimmed), trimmed == "\n":
		return nil
	case p.form == nil:
		return p.formOf(line)(line)
	}
	return p.form(line)
}

func (p *parser) add(r row) error {
	sum, err := p.parseDigest(r)
	if err != nil {
		return err
	}
	if r.name == "" || r.name == stdinName {
		r.name = cmp.Or(p.subject, r.name)
	}
	if r.name == "" {
		return errors.New("the digest has no file name; add two spaces and the name, or call this file NAME.sha256")
	}
	return p.sheet.add(r, sum, p.file, p.line)
}
