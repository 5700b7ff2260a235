package artifact

import (
	"errors"
	"fmt"
)

// ErrInvalid reports a record that the schema refuses.
var ErrInvalid = errors.New("invalid artifact")

// A Record ties bytes to the work they came from.
type Record struct {
	Need      string `json:"need"`
	Claim     string `json:"claim"`
	TokenHash Digest `json:"token_hash"` // BLAKE3 of the claim's token
	Content
	Name    string   `json:"name,omitzero"` // the file's name, a label and never a place to write
	Type    string   `json:"type,omitzero"`
	Parents []string `json:"parents,omitempty"` // ids of earlier artifacts
}

// Validate checks the record against the schema. Whether the need, claim and parents exist is for
// the ledger's rules to say.
func (r Record) Validate() error {
	var lacks string
	switch {
	case r.Need == "":
		lacks = "need"
	case r.TokenHash == Digest{}:
		lacks = "token"
	case r.Claim == "":
		lacks = "claim"
	case r.Digest == Digest{} || r.SHA256 == Digest{}:
		lacks = "digest"
	case r.Size < 0:
		lacks = "size"
	default:
		return nil
	}
	return fmt.Errorf("%w: it has no %s", ErrInvalid, lacks)
}
