package manifest

import (
	"bytes"
	"io"
	"slices"
)

// listedLineEnding returns "LF" or "CRLF" if the file has the wanted digest once all its lines end so.
func (h *hasher) listedLineEnding(name string, want []Checksum) string {
	c := &converter{lf: newMultiHash(want), crlf: newMultiHash(want)}
	if _, err := h.copy(c, name); err != nil {
		return ""
	}
	c.flush()
	switch {
	case slices.Equal(want, c.lf.sums()):
		return "LF"
	case slices.Equal(want, c.crlf.sums()):
		return "CRLF"
	}
	return ""
}

// A converter hashes a stream with each kind of line ending.
type converter struct {
	lf, crlf *multiHash
	// heldCR is set while the last byte was a CR, whose meaning depends on the next.
	heldCR bool
}

func (c *converter) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	if p[0] != '\n' {
		c.flush()
	}
	var text []byte
	text, c.heldCR = bytes.CutSuffix(p, []byte("\r"))
	for len(text) > 0 {
		line, rest, ended := bytes.Cut(text, []byte("\n"))
		if ended {
			line = bytes.TrimSuffix(line, []byte("\r"))
		}
		c.lf.add(line)
		c.crlf.add(line)
		if ended {
			c.lf.add(crlf[1:])
			c.crlf.add(crlf)
		}
		text = rest
	}
	return len(p), nil
}

func (c *converter) flush() {
	if c.heldCR {
		c.lf.add(crlf[:1])
		c.crlf.add(crlf[:1])
	}
	c.heldCR = false
}

var crlf = []byte("\r\n")

// universalText passes text on with LF for each CRLF and CR. As in shasum -U, a file with a NUL
// near its start is no text, and stays as it is.
type universalText struct {
	out                      io.Writer
	started, binary, afterCR bool
}

func (u *universalText) Write(p []byte) (int, error) {
	const sample = 512
	if !u.started {
		u.started, u.binary = true, bytes.IndexByte(p[:min(len(p), sample)], 0) >= 0
	}
	text := p
	if !u.binary {
		if u.afterCR {
			text = bytes.TrimPrefix(text, crlf[1:])
		}
		u.afterCR = bytes.HasSuffix(p, crlf[:1])
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, crlf, crlf[1:]), crlf[:1], crlf[1:])
	}
	_, err := u.out.Write(text)
	return len(p), err
}
