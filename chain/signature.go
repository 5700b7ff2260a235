package chain

import (
	"bytes"
	"crypto"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
)

// A Signer is the public half of a key that signs events: "ed25519:", and then its 32 bytes in base64url
// with no padding.
type Signer string

const (
	signerPrefix  = "ed25519:"
	messagePrefix = "record event v1\n"
	sigOpen       = `,"sig":"`
	sigClose      = "\"}\n"
	sigWidth      = (ed25519.SignatureSize*8 + 5) / 6
	sigEnding     = len(sigOpen) + sigWidth + len(sigClose)
)

// Strict decoding leaves each value one spelling.
var base64url = base64.RawURLEncoding.Strict()

var (
	// ErrSignature reports a line that its signer did not sign, for that ledger, as it stands.
	ErrSignature = errors.New("the line does not match its signature")
	// ErrSigning reports a key that gave no signature.
	ErrSigning = errors.New("signing failed")
)

// SignerOf returns a public key's text.
func SignerOf(key ed25519.PublicKey) Signer {
	return Signer(signerPrefix + base64url.EncodeToString(key))
}

// Key returns the public key, or nil if the text is malformed.
func (s Signer) Key() ed25519.PublicKey {
	text, ok := strings.CutPrefix(string(s), signerPrefix)
	if !ok {
		return nil
	}
	return decodeExactly([]byte(text), ed25519.PublicKeySize)
}

func decodeExactly(text []byte, size int) []byte {
	value, err := base64url.AppendDecode(make([]byte, 0, size), text)
	if err != nil || len(value) != size || len(text) != base64url.EncodedLen(size) {
		return nil
	}
	return value
}

// SignLine is [FormatLine] for an event that ends with a signature, and sets its Sig too. The key must be
// that of the event's Signer, and ledger is the id in the chain's first event.
func SignLine(e *Event, ledger string, key crypto.Signer) ([]byte, error) {
	line, err := formatMembers(e)
	if err != nil {
		return nil, err
	}
	if e.Sig, err = key.Sign(nil, signedMessage(line, ledger), crypto.Hash(0)); err != nil {
		return nil, fmt.Errorf("%w with the key %s: %w", ErrSigning, e.Signer, err)
	}
	return closeLine(e, line)
}

// CheckSignature checks the signature that ends a line. Whether that signer may write is for the rules to say.
func CheckSignature(line []byte, ledger string, signer Signer) error {
	members, sig := CutSignature(line)
	if key := signer.Key(); sig == nil || key == nil || !ed25519.Verify(key, signedMessage(members, ledger), sig) {
		return ErrSignature
	}
	return nil
}

// CutSignature splits a line before the comma of its last member, if that is a well-formed sig. Otherwise
// it returns nil twice.
func CutSignature(line []byte) (members, sig []byte) {
	at := len(line) - sigEnding
	if at < hashedFrom || !bytes.HasSuffix(line, []byte(sigClose)) || !bytes.HasPrefix(line[at:], []byte(sigOpen)) {
		return nil, nil
	}
	if sig = decodeExactly(line[at+len(sigOpen):][:sigWidth], ed25519.SignatureSize); sig == nil {
		return nil, nil
	}
	return line[:at], sig
}

// signedMessage names the ledger, so that a line which travels without its chain cannot pass for one of another.
func signedMessage(members []byte, ledger string) []byte {
	message := make([]byte, 0, len(messagePrefix)+len(ledger)+len(members))
	return append(append(append(append(message, messagePrefix...), ledger...), '\n'), members[hashedFrom:]...)
}
