package manifest

import (
	"bytes"
	"crypto/sha256"
	"hash"
)

// listedLineEnding returns "LF" or "CRLF" if the file has the wanted digest once all its lines end so.
func (h *hasher) listedLineEnding(name string, want Digest) string {
	c := &converter{lf: sha256.New(), crlf: sha256.New()}
	if _, err := h.copy(c, name); err != nil {
		return ""
	}
	c.flush()
	switch want {
	case Digest(c.lf.Sum(nil)):
		return "LF"
	case Digest(c.crlf.Sum(nil)):
		return "CRLF"
	}
	return ""
}

// A converter hashes a stream with each kind of line ending.
type converter struct {
	lf, crlf hash.Hash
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
		c.lf.Write(line)
		c.crlf.Write(line)
		if ended {
			c.lf.Write(crlf[1:])
			c.crlf.Write(crlf)
		}
		text = rest
	}
	return len(p), nil
}

func (c *converter) flush() {
	if c.heldCR {
		c.lf.Write(crlf[:1])
		c.crlf.Write(crlf[:1])
	}
	c.heldCR = false
}

var crlf = []byte("\r\n")
