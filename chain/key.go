package chain

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/mod/sumdb/note"
)

// ErrKey reports text that is not the kind of key that was asked for.
var ErrKey = errors.New("malformed key")

// generalKey is the name of a key that is not yet that of one ledger.
const generalKey = "record"

// GenerateKey makes a private Ed25519 key for signing checkpoints. Keys are one line of text, in
// the format of golang.org/x/mod/sumdb/note.
func GenerateKey() (string, error) {
	private, _, err := note.GenerateKey(rand.Reader, generalKey)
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

// KeyOfOrigin derives one ledger's private key from a key that [GenerateKey] made. It is named for the
// origin, and [OpenCheckpoint] takes its word on no other. A key with any other name comes back as it is.
func KeyOfOrigin(private, origin string) (string, error) {
	key, err := SigningKey(private)
	if err != nil || !strings.HasPrefix(private, "PRIVATE+KEY+"+generalKey+"+") {
		return private, err
	}
	seed, err := hkdf.Key(sha256.New, key.Seed(), nil, "record checkpoint key v1\n"+origin, ed25519.SeedSize)
	if err != nil {
		return "", err
	}
	// The name and the hash that go before a key are those of its public half.
	public, err := note.NewEd25519VerifierKey(origin, ed25519.NewKeyFromSeed(seed).Public().(ed25519.PublicKey))
	if err == nil {
		_, err = note.NewVerifier(public)
	}
	if err != nil {
		return "", fmt.Errorf("%w: the origin %.80q cannot be the name of one", ErrKey, origin)
	}
	const ed25519Algorithm = 1
	return "PRIVATE+KEY+" + public[:len(origin)+len("+1a2b3c4d+")] + base64.StdEncoding.EncodeToString(append([]byte{ed25519Algorithm}, seed...)), nil
}
