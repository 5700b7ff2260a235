// Package pulls has the operations by which a ledger takes in another's work. Package custody/pull reads
// and checks the other ledger, and calls them.
package pulls

import (
	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/pulled"
	"github.com/record/record/internal/rules/work"
)

// FindRequest asks what has been pulled before.
type FindRequest struct {
	Ledger string     `json:"ledger,omitzero"` // the source, as record/ID
	Events []Question `json:"events,omitempty"`
}

// A Question names an event of another ledger, and the bytes that it records, if any.
type Question struct {
	Hash   chain.Hash      `json:"hash"`
	Digest artifact.Digest `json:"digest,omitzero"`
}

// Found answers a FindRequest.
type Found struct {
	Latest uint64     `json:"latest"` // the seq of the source's last event that was pulled from it
	Hash   chain.Hash `json:"hash"`   // and that event's hash
	Events []Held     `json:"events"`
}

// Held is what the ledger has of one event.
type Held struct {
	ID       string `json:"id,omitzero"`
	Unstored bool   `json:"unstored,omitzero"`
	Redacted bool   `json:"redacted,omitzero"` // the ledger takes no bytes with that digest
}

var Find = op.Def[FindRequest, Found]{
	Name: "pull.find", Summary: "Say which events of other ledgers have been pulled, and as what.", Access: op.ReadAccess,
	Read: func(r op.Reading, req FindRequest) (Found, error) {
		latest := pulled.Latest(r.View, req.Ledger)
		found := Found{latest.Seq, latest.Hash, make([]Held, len(req.Events))}
		for i, q := range req.Events {
			id, _ := pulled.Find(r.View, q.Hash)
			a, _ := work.GetArtifact(r.View, id)
			_, redacted := custody.RedactionOf(r.View, q.Digest)
			found.Events[i] = Held{id, a.Unstored, redacted}
		}
		return found, nil
	},
}
