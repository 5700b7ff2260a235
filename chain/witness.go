package chain

import (
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	cosignature "github.com/transparency-dev/formats/note"
	"golang.org/x/mod/sumdb/note"
)

// A Witness checks the C2SP tlog-cosignatures of one key. By cosigning a checkpoint, a witness says when it
// saw it, and that it extends every checkpoint of that origin which the witness cosigned before.
type Witness struct {
	verifier note.Verifier
	material string
}

// ParseWitness reads a witness's public key, which has the form name+1a2b3c4d+BHv….
func ParseWitness(key string) (Witness, error) {
	key = strings.TrimSpace(key)
	// Some witnesses publish their key as a plain Ed25519 one.
	if converted, err := cosignature.VKeyToCosignatureV1(key); err == nil {
		key = converted
	}
	verifier, err := cosignature.NewVerifierForCosignatureV1(key)
	if err != nil {
		return Witness{}, ErrKey
	}
	// The library passes over the hash, which is what shows a typing error.
	material, ok := strings.CutPrefix(key, fmt.Sprintf("%s+%08x+", verifier.Name(), verifier.KeyHash()))
	decoded, err := base64.StdEncoding.DecodeString(material)
	if !ok || err != nil {
		return Witness{}, ErrKey
	}
	return Witness{verifier, string(decoded)}, nil
}

// Name returns the name in the witness's key.
func (w Witness) Name() string { return w.verifier.Name() }

// Same reports whether two witnesses have one key, under whatever names.
func (w Witness) Same(other Witness) bool { return w.material == other.material }

// Cosigned returns the line with which the witness cosigned a checkpoint, and the time that it states. The
// line is nil if there is none that holds.
func (w Witness) Cosigned(signed []byte) (line []byte, at time.Time) {
	n, err := note.Open(asWritten(signed), note.VerifierList(w.verifier))
	if err != nil {
		return nil, at
	}
	if at, err = cosignature.CoSigV1Timestamp(n.Sigs[0]); err != nil {
		return nil, at
	}
	return fmt.Appendf(nil, "— %s %s\n", n.Sigs[0].Name, n.Sigs[0].Base64), at.UTC()
}
