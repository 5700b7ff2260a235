package manifest

import (
	"encoding/base64"
	"errors"
	"strings"
)

// An envelope separates the lines of a signed manifest from the signature around them.
type envelope struct {
	kind  string
	place place
}

type place int

const (
	atStart place = iota // only comments so far
	inUnsignedText
	atSignifySignature
	inPGPHeaders
	inPGPText
	inPGPSignature
	afterPGPSignature
)

// unwrap returns the manifest's own text on a line, which is empty for a line of the envelope.
func (e *envelope) unwrap(line string) (string, error) {
	trimmed := strings.Trim(line, blanks)
	switch e.place {
	case atStart, inUnsignedText:
		return e.open(line, trimmed)
	case atSignifySignature:
		e.place = inUnsignedText
		if !isBase64(trimmed) {
			return "", errors.New("expected a signify signature after its comment")
		}
	case inPGPHeaders:
		if trimmed == "" {
			e.place = inPGPText
		} else if !isArmorHeader(trimmed) {
			e.place = inPGPText
			return "", errors.New("expected an empty line after the PGP headers")
		}
	case inPGPText:
		if trimmed != "-----BEGIN PGP SIGNATURE-----" {
			return strings.TrimPrefix(line, "- "), nil
		}
		e.place = inPGPSignature
	case inPGPSignature:
		if trimmed == "-----END PGP SIGNATURE-----" {
			e.place = afterPGPSignature
		} else if !isArmorHeader(trimmed) && !isBase64(strings.TrimPrefix(trimmed, "=")) {
			return "", errors.New("text inside the PGP signature, which does not cover it; get the file again from its source")
		}
	case afterPGPSignature:
		if trimmed != "" {
			return "", errors.New("text after the PGP signature, which does not cover it; get the file again from its source")
		}
	}
	return "", nil
}

func (e *envelope) open(line, trimmed string) (string, error) {
	switch {
	case trimmed == "-----BEGIN PGP SIGNED MESSAGE-----":
		late := e.place != atStart
		e.kind, e.place = "PGP", inPGPHeaders
		if late {
			return "", errors.New("the PGP signature does not cover the lines before this one; get the file again from its source")
		}
		return "", nil
	case e.place == atStart && strings.HasPrefix(line, "untrusted comment: "):
		e.kind, e.place = "signify", atSignifySignature
		return "", nil
	case !isComment(trimmed):
		e.place = inUnsignedText
	}
	return line, nil
}

// close reports a text that stops inside its envelope.
func (e *envelope) close() error {
	if e.kind == "PGP" && e.place != afterPGPSignature {
		return errors.New("the file ends before its PGP signature does, so it was cut short; get it again")
	}
	return nil
}

func isArmorHeader(line string) bool {
	switch key, _, _ := strings.Cut(line, ":"); key {
	case "Hash", "Charset", "Version", "Comment", "MessageID", "NotDashEscaped":
		return true
	}
	return false
}

func isBase64(line string) bool {
	_, err := base64.StdEncoding.DecodeString(line)
	return err == nil
}

func isComment(trimmed string) bool {
	return trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';'
}
