package manifest

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

const blanks = " \t"

var errNotChecksum = errors.New(`not a checksum line: expected "DIGEST  NAME" or "SHA256 (NAME) = DIGEST"`)

// parseLine reads one checksum. The name is empty if the line holds only a digest.
func parseLine(line string) (name string, digest Digest, err error) {
	line, escaped := strings.CutPrefix(line, `\`)
	text, name, tagged, err := splitTagged(line)
	if err != nil {
		return "", digest, err
	}
	if !tagged {
		text, name = splitPlain(line)
	}
	if digest, err = parseDigest(text); err != nil {
		return "", digest, err
	}
	if escaped {
		name, err = unescape(name)
	}
	return name, digest, err
}

// splitTagged splits "SHA256 (name) = digest". The name runs to the last bracket, so it may hold some.
func splitTagged(line string) (digest, name string, ok bool, err error) {
	open := strings.IndexByte(line, '(')
	if open < 0 {
		return "", "", false, nil
	}
	const longestTag = len("BLAKE2b-512/256")
	tag, end := strings.TrimRight(line[:open], blanks), strings.LastIndexByte(line, ')')
	if len(tag) > longestTag || strings.ContainsAny(tag, blanks) || end < open {
		return "", "", false, nil
	}
	digest, ok = strings.CutPrefix(strings.TrimLeft(line[end+1:], blanks), "=")
	if !ok {
		return "", "", false, nil
	}
	name = line[open+1 : end]
	// OpenSSL writes "(stdin)= " for its standard input, and version 1 puts no tag before that.
	if name == "stdin" && len(tag) == open {
		name = stdinName
	}
	if tag != "" || name != stdinName {
		err = checkAlgorithm(tag)
	}
	return strings.Trim(digest, blanks), name, true, err
}

func checkAlgorithm(tag string) error {
	switch strings.ToUpper(tag) {
	case "SHA256", "SHA-256", "SHA2-256":
		return nil
	}
	return fmt.Errorf("the line is marked %q, and only SHA-256 is checked; use a list of SHA-256 checksums", tag)
}

// splitPlain splits "digest  name". Only the mode mark is dropped, so a name may start with a space.
func splitPlain(line string) (digest, name string) {
	i := strings.IndexAny(line, blanks)
	if i < 0 {
		return line, ""
	}
	digest, name = line[:i], line[i+1:]
	if name != "" && (name[0] == ' ' || name[0] == '*') {
		name = name[1:]
	}
	return digest, name
}

func parseDigest(text string) (Digest, error) {
	var d Digest
	if label, rest, ok := strings.Cut(text, ":"); ok && rest != "" && checkAlgorithm(label) == nil {
		text = rest
	}
	if len(text) == hex.EncodedLen(len(d)) {
		if _, err := hex.Decode(d[:], []byte(text)); err == nil {
			return d, nil
		}
	}
	if raw, err := base64.StdEncoding.Strict().DecodeString(text); err == nil && len(raw) == len(d) {
		return Digest(raw), nil
	}
	return d, explainDigest(text)
}

// explainDigest says why text is not a SHA-256 digest.
func explainDigest(text string) error {
	const shortestLikelyDigest = 8
	rest := strings.TrimLeft(text, "0123456789abcdefABCDEF")
	switch {
	case rest != "" && len(text) == 64:
		return fmt.Errorf("the digest holds %q, which is not a hex digit", []rune(rest)[0])
	case rest != "" || len(text) < shortestLikelyDigest:
		return errNotChecksum
	}
	others := map[int]string{32: "MD5", 40: "SHA-1", 56: "SHA-224", 96: "SHA-384", 128: "SHA-512"}
	if other, ok := others[len(text)]; ok {
		return fmt.Errorf("the digest has %d digits and looks like %s; only SHA-256 (64 digits) is checked", len(text), other)
	}
	return fmt.Errorf("the digest has %d digits, and SHA-256 has 64; copy it again from its source", len(text))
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
