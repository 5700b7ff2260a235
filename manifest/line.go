package manifest

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

const blanks = " \t"

var errNotChecksum = errors.New(`not a checksum line: expected "DIGEST  NAME" or "SHA256 (NAME) = DIGEST"`)

// A row is one checksum as a line has it.
type row struct {
	name   string // empty if the line holds only a digest
	digest string
	tag    Algorithm // empty if the line does not say
	// literal is the name if what looks like a mark or an escape in it is none.
	literal   string
	universal bool
}

// parseLine reads one checksum in the plain or the tagged style.
func (p *parser) parseLine(line string) (row, error) {
	line, escaped := strings.CutPrefix(line, `\`)
	r, tagged, err := splitTagged(line)
	if !tagged {
		r = p.splitPlain(line)
	}
	if err == nil && escaped {
		r.name, err = unescape(r.name)
	}
	if r.universal {
		r.literal = "U" + r.name
	}
	return r, err
}

// splitTagged splits "SHA256 (name) = digest". The name runs to the last bracket, so it may hold some.
func splitTagged(line string) (r row, ok bool, err error) {
	open := strings.IndexByte(line, '(')
	if open < 0 {
		return r, false, nil
	}
	const longestTag = len("BLAKE2b-512/256")
	tag, end := strings.TrimRight(line[:open], blanks), strings.LastIndexByte(line, ')')
	if len(tag) > longestTag || strings.ContainsAny(tag, blanks) || end < open {
		return r, false, nil
	}
	digest, ok := strings.CutPrefix(strings.TrimLeft(line[end+1:], blanks), "=")
	if !ok {
		return r, false, nil
	}
	r = row{name: line[open+1 : end], digest: strings.Trim(digest, blanks)}
	// OpenSSL writes "(stdin)= " for its standard input, and version 1 puts no tag before that.
	if r.name == "stdin" && len(tag) == open {
		r.name = stdinName
	}
	if tag != "" || r.name != stdinName {
		r.tag, err = parseTag(tag)
	}
	return r, true, err
}

func parseTag(tag string) (Algorithm, error) {
	if a := algorithmCalled(tag); a != "" {
		return a, nil
	}
	return "", fmt.Errorf("the line is marked %.40q, which is no algorithm that is read; use a list of SHA-256 checksums", tag)
}

// splitPlain splits "digest  name". Only the mode mark is dropped, so a name may start with a space.
func (p *parser) splitPlain(line string) row {
	i := strings.IndexAny(line, blanks)
	if i < 0 {
		return row{digest: line}
	}
	r := row{digest: line[:i], name: line[i+1:]}
	switch {
	case r.name == "":
	case r.name[0] == ' ', r.name[0] == '*':
		r.name = r.name[1:]
	case r.name[0] == 'U' && len(r.name) > 1 && line[i] == ' ' && r.name != p.subject:
		r.name, r.universal = r.name[1:], true
	default:
		p.unmarked = true
	}
	return r
}

// parseDigest reads a digest in hex or base64. Its algorithm is the one that the line names, else the
// one that was asked for, else the one that the file is named for, else the usual one of its size.
func (p *parser) parseDigest(r row) (Checksum, error) {
	text := r.digest
	if label, rest, ok := strings.Cut(text, ":"); ok && rest != "" && r.tag == "" {
		if r.tag = algorithmCalled(label); r.tag != "" {
			text = rest
		}
	}
	stated := cmp.Or(r.tag, p.asked)
	expected := cmp.Or(stated, p.named, SHA256)
	raw, err := hex.DecodeString(text)
	// A mistyped SHA-256 in hex is also a SHA-384 in base64.
	if err != nil && (len(text) != 64 || expected.facts().size == 48) {
		raw, err = base64.StdEncoding.Strict().DecodeString(text)
	}
	p.guessed = p.guessed || r.tag == ""
	switch {
	case err != nil:
	case len(raw) == expected.facts().size:
		return Checksum{expected, string(raw)}, nil
	case stated == "" && len(ofSize(len(raw))) > 0:
		return Checksum{ofSize(len(raw))[0], string(raw)}, nil
	}
	return Checksum{}, explainDigest(text, expected)
}

// explainDigest says why text is not a digest of the expected algorithm.
func explainDigest(text string, expected Algorithm) error {
	const shortestLikelyDigest = 8
	digits := 2 * expected.facts().size
	rest := strings.TrimLeft(text, "0123456789abcdefABCDEF")
	switch {
	case rest != "" && len(text) == digits:
		return fmt.Errorf("the digest holds %q, which is not a hex digit", []rune(rest)[0])
	case rest != "" || len(text) < shortestLikelyDigest:
		return errNotChecksum
	}
	if others := ofSize(len(text) / 2); len(text)%2 == 0 && len(others) > 0 {
		return fmt.Errorf("the digest has %d digits and looks like %s, but %s has %d", len(text), others[0].Title(), expected.Title(), digits)
	}
	return fmt.Errorf("the digest has %d digits, and %s has %d; copy it again from its source", len(text), expected.Title(), digits)
}

func unescape(name string) (string, error) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(name, `\`)
		out.WriteString(before)
		if !found {
			return out.String(), nil
		}
		switch {
		case strings.HasPrefix(after, `\`):
			out.WriteByte('\\')
		case strings.HasPrefix(after, "n"):
			out.WriteByte('\n')
		case strings.HasPrefix(after, "r"):
			out.WriteByte('\r')
		default:
			return "", errors.New(`the line starts with \, so each \ in its name must be part of \\, \n or \r`)
		}
		name = after[1:]
	}
}
