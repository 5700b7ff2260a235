package ledger

import (
	"context"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/audit"
)

// A Report is what an audit found.
type Report struct {
	OK      bool       `json:"ok"`
	Events  uint64     `json:"events"`
	Head    chain.Hash `json:"head"`
	Objects int        `json:"objects"`
	Faults  []Fault    `json:"faults"`
}

// A Fault is one thing that is wrong with an event or an object.
type Fault struct {
	Code    string          `json:"code"`
	Seq     uint64          `json:"seq,omitzero"`
	Digest  artifact.Digest `json:"digest,omitzero"`
	Message string          `json:"message"`
}

// VerifyOptions say what to check. The zero value checks all that the ledger alone can show.
type VerifyOptions struct{}

// Verify checks every hash and link, replays every rule and hashes every object again. Faults are
// no error: they are in the report.
func (l *Ledger) Verify(ctx context.Context, _ VerifyOptions) (Report, error) {
	result, err := audit.Run(ctx, l.log, l.store)
	report := Report{Events: result.Head.Seq, Head: result.Head.Hash, Objects: result.Objects}
	for _, fault := range result.Faults {
		report.Faults = append(report.Faults, Fault(fault))
	}
	if err == nil && len(report.Faults) == 0 {
		err = result.Newer
	}
	report.OK = err == nil && len(report.Faults) == 0
	return report, asError(err)
}
