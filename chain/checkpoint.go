package chain

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"

	tlogformat "github.com/transparency-dev/formats/log"
	"golang.org/x/mod/sumdb/note"
)

// A Checkpoint commits to a chain's first Size events. Signed, it is a C2SP tlog-checkpoint:
//
//	record/<ledger id>
//	<size>
//	<root in base64>
//
//	— record/<ledger id> <key hash and signature in base64>
type Checkpoint struct {
	Origin string
	Size   uint64
	Root   [32]byte // of the [Tree]
}

// SignCheckpoint returns the checkpoint's signed text.
func SignCheckpoint(c Checkpoint, privateKey string) ([]byte, error) {
	signer, err := note.NewSigner(privateKey)
	if err != nil {
		return nil, ErrKey
	}
	text := tlogformat.Checkpoint{Origin: c.Origin, Size: c.Size, Hash: c.Root[:]}.Marshal()
	return note.Sign(&note.Note{Text: string(text)}, signer)
}

// OpenCheckpoint reads a checkpoint, which must be signed by publicKey. Other signatures, such as
// those of witnesses, are passed over. A key that is named for an origin vouches for no other.
func OpenCheckpoint(signed []byte, publicKey string) (Checkpoint, error) {
	verifier, err := note.NewVerifier(publicKey)
	if err != nil {
		return Checkpoint{}, ErrKey
	}
	n, err := note.Open(asWritten(signed), note.VerifierList(verifier))
	if _, ok := errors.AsType[*note.UnverifiedNoteError](err); ok {
		return Checkpoint{}, errors.New("the checkpoint is not signed by the trusted key")
	}
	if _, ok := errors.AsType[*note.InvalidSignatureError](err); ok {
		return Checkpoint{}, errors.New("the checkpoint does not match its signature: it was changed after signing")
	}
	if err != nil {
		return Checkpoint{}, errNoCheckpoint
	}
	c, err := parseCheckpoint(n.Text)
	if name := verifier.Name(); err == nil && strings.HasPrefix(name, generalKey+"/") && name != c.Origin {
		return Checkpoint{}, fmt.Errorf("the checkpoint is of the ledger %.80q, and the trusted key is that of %q", c.Origin, name)
	}
	return c, err
}

// ParseCheckpoint reads a signed checkpoint and checks no signature.
func ParseCheckpoint(signed []byte) (Checkpoint, error) {
	_, err := note.Open(asWritten(signed), nil)
	unverified, ok := errors.AsType[*note.UnverifiedNoteError](err)
	if !ok {
		return Checkpoint{}, errNoCheckpoint
	}
	return parseCheckpoint(unverified.Note.Text)
}

var errNoCheckpoint = errors.New("the checkpoint is malformed: it must be an origin, a size, a root, an empty line and a signature")

func parseCheckpoint(text string) (Checkpoint, error) {
	var c tlogformat.Checkpoint
	if _, err := c.Unmarshal([]byte(text)); err != nil || len(c.Hash) != len(Checkpoint{}.Root) {
		return Checkpoint{}, errNoCheckpoint
	}
	if c.Size == 0 || c.Size > math.MaxInt64/2 {
		return Checkpoint{}, fmt.Errorf("the checkpoint is malformed: no ledger has %d events", c.Size)
	}
	return Checkpoint{Origin: c.Origin, Size: c.Size, Root: [32]byte(c.Hash)}, nil
}

// asWritten undoes what mail and editors do to the ends of lines. Signed text has no CR and no
// space there, so nothing that was signed is lost.
func asWritten(text []byte) []byte {
	var clean []byte
	for line := range bytes.Lines(bytes.TrimSpace(text)) {
		clean = append(append(clean, bytes.TrimRight(line, " \t\r\n")...), '\n')
	}
	return clean
}
