// Package pulls has the operations by which a ledger takes in another's work. Package custody/pull reads
// and checks the other ledger, and calls them.
package pulls

import (
	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/pulled"
	"github.com/record/record/internal/rules/work"
)

// FindPulledRequest asks what has been pulled before.
type FindPulledRequest struct {
	Ledger string         `json:"ledger,omitzero"` // the source, as record/ID
	Events []PullQuestion `json:"events,omitempty"`
}

// A PullQuestion names an event of another ledger, and the bytes that it records, if any.
type PullQuestion struct {
	Hash   chain.Hash      `json:"hash"`
	Digest artifact.Digest `json:"digest,omitzero"`
}

// KnownWork answers a FindPulledRequest.
type KnownWork struct {
	Latest uint64     `json:"latest"` // the seq of the source's last event that was pulled from it
	Hash   chain.Hash `json:"hash"`   // and that event's hash
	Events []PulledAs `json:"events"`
}

// PulledAs is what the ledger has of one event.
type PulledAs struct {
	ID       string `json:"id,omitzero"`
	Unstored bool   `json:"unstored,omitzero"`
	Redacted bool   `json:"redacted,omitzero"` // the ledger takes no bytes with that digest
	Fallen   bool   `json:"fallen,omitzero"`   // it is not accepted here, or is vetoed or pruned
}

var Find = op.Def[FindPulledRequest, KnownWork]{
	Name: "pull.find", Summary: "Say which events of other ledgers have been pulled, and as what.", Access: op.ReadAccess,
	Read: func(r op.Reading, req FindPulledRequest) (KnownWork, error) {
		latest := pulled.Latest(r.View, req.Ledger)
		found := KnownWork{latest.Seq, latest.Hash, make([]PulledAs, len(req.Events))}
		for i, q := range req.Events {
			id, _ := pulled.Find(r.View, q.Hash)
			a, _ := work.GetArtifact(r.View, id)
			marks := contest.MarksOf(r.View, id)
			fallen := a.ID != "" && (a.Status != work.Accepted || marks.Vetoed() || marks.Pruned())
			found.Events[i] = PulledAs{id, a.Unstored, pulled.Barred(r.View, q.Digest), fallen}
		}
		return found, nil
	},
}
