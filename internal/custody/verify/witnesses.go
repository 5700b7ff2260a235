package verify

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/signing"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/witnesses"
	"github.com/record/record/internal/storage/witnessed"
)

// Witnessed says that a ledger's first events existed by a time, on the word of others than their authors.
type Witnessed struct {
	Events    uint64                  `json:"events"`
	Time      time.Time               `json:"time"` // by which a quorum had seen them
	Quorum    int                     `json:"quorum"`
	Witnesses []witnesses.Cosignature `json:"witnesses"` // earliest first
}

// Witness holds a checkpoint, whose events have been found sound, against a policy. It returns either what
// the witnesses say or a fault.
func Witness(policy witnesses.Policy, signed []byte) (*Witnessed, []Fault) {
	if policy.Quorum == 0 {
		return nil, nil
	}
	c, err := chain.ParseCheckpoint(signed)
	if err != nil {
		return nil, []Fault{{Code: "unwitnessed", Message: fmt.Sprintf("no checkpoint that is kept for this ledger has the cosignatures of %d of the named witnesses; make one with record checkpoint, or give one with --checkpoint", policy.Quorum)}}
	}
	found := policy.Cosignatures(signed)
	if len(found) < policy.Quorum {
		return nil, []Fault{{Code: "unwitnessed", Message: fmt.Sprintf("the checkpoint has the cosignatures of %d of the named witnesses, and needs %d", len(found), policy.Quorum)}}
	}
	return &Witnessed{Events: c.Size, Time: found[policy.Quorum-1].Time, Quorum: policy.Quorum, Witnesses: found}, nil
}

// Checked words what was found, as a report's sentences. There are none if no witness was demanded.
func (w *Witnessed) Checked() []string {
	if w == nil {
		return nil
	}
	var names []string
	for _, c := range w.Witnesses {
		names = append(names, c.Name)
	}
	return []string{fmt.Sprintf("that the events through %d were witnessed by %s, on the word of %s", w.Events, w.Time.Format(time.RFC3339), strings.Join(names, ", "))}
}

// findWitnessed returns the latest checkpoint with a quorum that this user or the ledger's keeper has.
func findWitnessed(ctx context.Context, l *op.Handle, options VerifyOptions) ([]byte, error) {
	policy, err := options.Demand.Policy()
	if err != nil {
		return nil, err
	}
	origin, _ := signing.Origin(ctx, l) // the audit reports a first event that cannot be read
	fits := func(k witnessed.Kept) bool {
		_, forged, err := VerifyOptions{Checkpoint: k.Text, Trust: options.Trust}.OpenCheckpoint()
		return forged == nil && err == nil && policy.Met(k)
	}
	best := witnessed.ShelfOf(origin, l.Location()).Latest(fits)
	if l.Traits().Served {
		found, err := witnesses.Latest.Call(ctx, l, options.Demand)
		if err != nil {
			return nil, err
		}
		offered := witnessed.Kept{Text: []byte(found.Checkpoint)}
		if offered.Checkpoint, _ = chain.ParseCheckpoint(offered.Text); offered.Size > best.Size && fits(offered) {
			best = offered
		}
	}
	return best.Text, nil
}
