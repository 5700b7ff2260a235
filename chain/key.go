package chain

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"strings"

	"golang.org/x/mod/sumdb/note"
)

// ErrKey reports text that is not the kind of key that was asked for.
var ErrKey = errors.New("malformed key")

// GenerateKey makes a private Ed25519 key for signing checkpoints. Keys are one line of text, in
// the format of golang.org/x/mod/sumdb/note.
func GenerateKey() (string, error) {
	private, _, err := note.GenerateKey(rand.Reader, "record")
	return private, err
}

// SigningKey returns a private key in the form that other signature formats take.
func SigningKey(private string) (ed25519.PrivateKey, error) {
	if _, err := note.NewSigner(private); err != nil {
		return nil, ErrKey
	}
	// NewSigner has checked that the fifth field is one byte of algorithm and then the seed.
	seed, _ := base64.StdEncoding.DecodeString(strings.SplitN(private, "+", 5)[4])
	return ed25519.NewKeyFromSeed(seed[1:]), nil
}

// PublicKey returns the key that checks a private key's signatures.
func PublicKey(private string) (string, error) {
	signer, err := note.NewSigner(private)
	if err != nil {
		return "", ErrKey
	}
	key, _ := SigningKey(private)
	return note.NewEd25519VerifierKey(signer.Name(), key.Public().(ed25519.PublicKey))
}
