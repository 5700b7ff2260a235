package manifest

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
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
// errors, and names the file that a lone digest stands for. A line may be 64 KiB long.
//
// If lines cannot be read, the error joins a [*SyntaxError] for each of the first ten.
func Read(r io.Reader, file string) (*Manifest, error) {
	text := bufio.NewReaderSize(textfile.Decode(r), maxLineSize)
	start, err := text.Peek(maxLineSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	p := parser{file: file, end: lineEnd(start), index: map[string]int{}}
	for err = nil; err == nil && len(p.errs) < maxLineErrors; {
		var line []byte
		line, err = text.ReadSlice(p.end)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			p.fail(p.line+1, errors.New("the line is longer than 64 KiB, so this is not a checksum file"))
		case err != nil && !errors.Is(err, io.EOF):
			return nil, err
		case len(line) > 0:
			p.line++
			p.fail(p.line, p.readLine(string(bytes.TrimSuffix(line, []byte{p.end}))))
		}
	}
	if len(p.errs) == 0 {
		p.finish()
	}
	if len(p.errs) > 0 {
		return nil, errors.Join(p.errs...)
	}
	return &Manifest{Entries: p.entries, Signature: p.envelope.kind}, nil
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

type parser struct {
	file     string
	end      byte
	line     int
	envelope envelope
	// certutilName is the name that waits for its digest on the next line.
	certutilName string
	entries      []Entry
	index        map[string]int
	errs         []error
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
	line = strings.TrimLeft(line, blanks)
	switch {
	case strings.IndexByte(line, 0) >= 0:
		return errors.New("the line holds a NUL byte; save the file as UTF-8")
	case isComment(line) && strings.ContainsAny(line, "\r\n"):
		return errors.New("a comment runs on into other lines; save the file with one kind of line ending")
	case isComment(line), line == "\n", line == "CertUtil: -hashfile command completed successfully.":
		return nil
	case p.certutilName != "":
		name := p.certutilName
		p.certutilName = ""
		digest, err := parseDigest(strings.ReplaceAll(line, " ", ""))
		if err != nil {
			return err
		}
		return p.add(name, digest)
	}
	if tag, name, ok := strings.Cut(line, " hash of "); ok && checkAlgorithm(tag) == nil && len(name) > 1 && strings.HasSuffix(name, ":") {
		p.certutilName = strings.TrimSuffix(name, ":")
		return nil
	}
	name, digest, err := parseLine(line)
	if err != nil {
		return err
	}
	return p.add(name, digest)
}

func (p *parser) add(name string, digest Digest) error {
	if name == "" || name == stdinName {
		name = cmp.Or(subjectOf(p.file), name)
	}
	if name == "" {
		return errors.New("the digest has no file name; add two spaces and the name, or call this file NAME.sha256")
	}
	name = path.Clean(name)
	i, listed := p.index[name]
	if !listed {
		p.index[name] = len(p.entries)
		p.entries = append(p.entries, Entry{Name: name, Digest: digest, Line: p.line})
	} else if first := p.entries[i]; first.Digest != digest {
		return fmt.Errorf("%q is listed with two digests, here and on line %d; remove the wrong one", name, first.Line)
	}
	return nil
}

func (p *parser) finish() {
	p.fail(p.line, p.envelope.close())
	if p.certutilName != "" {
		p.fail(p.line, fmt.Errorf("the file ends before the digest of %q", p.certutilName))
	}
	if len(p.entries) == 0 && len(p.errs) == 0 {
		p.fail(0, errors.New("no entries, so there is nothing to check; see whether it is the right file, and complete"))
	}
}

// subjectOf returns "a.txt" for "a.txt.sha256", and "" for a name that tells of no other file.
func subjectOf(file string) string {
	base := filepath.Base(file)
	for _, suffix := range []string{".sha256", ".sha256sum", ".sha256.txt", ".sha256sum.txt", ".sha-256", ".sha2", ".checksum"} {
		if cut := len(base) - len(suffix); cut > 0 && strings.EqualFold(base[cut:], suffix) {
			return base[:cut]
		}
	}
	return ""
}
