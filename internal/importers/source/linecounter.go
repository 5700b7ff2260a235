package source

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

var errLimit = errors.New("read limit reached")

// lineCounter maps the offsets of a decoder that reads through it to line numbers.
type lineCounter struct {
	text    io.Reader
	limit   int64  // the offset past which nothing is read
	offset  int64  // of the start of pending
	pending []byte // read, and not yet counted
	ended   int    // lines that end before offset
}

func (c *lineCounter) Read(p []byte) (int, error) {
	if c.offset+int64(len(c.pending)) > c.limit {
		return 0, errLimit
	}
	n, err := c.text.Read(p)
	c.pending = append(c.pending, p[:n]...)
	return n, err
}

// lineAt returns the line of an offset. Offsets must not go backwards from call to call.
func (c *lineCounter) lineAt(offset int64) int {
	n := min(max(offset-c.offset, 0), int64(len(c.pending)))
	c.ended += bytes.Count(c.pending[:n], []byte{'\n'})
	c.pending, c.offset = c.pending[n:], c.offset+n
	return c.ended + 1
}

// blame places a syntax error in the value that follows offset. A line that is cut short shows
// only on the next one, so the message names both the value's first line and the error's.
func (c *lineCounter) blame(path string, offset int64, syntax *jsontext.SyntacticError) error {
	c.lineAt(offset)
	gap := len(c.pending) - len(bytes.TrimLeft(c.pending, " \t\r\n,"))
	start := Place{path, c.lineAt(offset + int64(gap))}
	if line := c.lineAt(syntax.ByteOffset); line != start.Line {
		return start.Errorf("%s (on line %d)", explain(syntax), line)
	}
	return start.Errorf("%s", explain(syntax))
}
