package signing

import (
	"context"
	"strconv"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/ops/needs"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/ops/witnesses"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/storage/witnessed"
)

// A Proof ties one event to a checkpoint. VerifyProof checks it with no ledger at hand.
type Proof struct {
	ID        string `json:"id"`
	Seq       uint64 `json:"seq"`
	Size      uint64 `json:"size"` // of the checkpoint
	PublicKey string `json:"public_key"`
	Text      string `json:"proof"` // in the C2SP format
}

// Prove is described at ledger.Ledger.Prove.
func Prove(ctx context.Context, l *op.Handle, ref string, options SignOptions) (Proof, error) {
	id, seq, err := eventOf(ctx, l, records.CleanID(ref))
	if err != nil {
		return Proof{}, op.AsError(err)
	}
	c, tiles, err := sign(ctx, l, options, cosigned)
	if err == nil && (seq == 0 || seq > c.Size) {
		err = rules.NotFound("event for", id)
	}
	if err != nil {
		return Proof{}, op.AsError(err)
	}
	if first, found := firstWitnessed(ctx, l, c, tiles, seq); found {
		c.Size, c.Text, c.Witnesses = first.Size, string(first.Text), nil
	}
	c.Warn(l)
	proof := chain.Proof{Index: seq - 1, Checkpoint: []byte(c.Text)}
	if proof.Line, proof.Path, err = tiles.Path(ctx, l.Place(), seq, c.Size); err != nil {
		return Proof{}, op.AsError(err)
	}
	if event, _ := chain.ParseLine(proof.Line); id[0] == 'c' && event.Type != (work.ClaimGranted{}).EventType() {
		return Proof{}, op.AsError(rules.NotFound("event for", id))
	}
	return Proof{ID: id, Seq: seq, Size: c.Size, PublicKey: c.PublicKey, Text: string(chain.FormatProof(proof))}, nil
}

// firstWitnessed returns the earliest checkpoint of an event that all the user's witnesses cosigned. It dates
// the event more closely than a new one would.
func firstWitnessed(ctx context.Context, l *op.Handle, c Checkpoint, tiles *excerpt.Tiles, seq uint64) (witnessed.Kept, bool) {
	var demand witnesses.Demand
	entries, _ := witnessed.List(c.Origin) // signing has just read them
	for _, e := range entries {
		demand.Witnesses = append(demand.Witnesses, e.Key)
	}
	policy, err := demand.Policy()
	if err != nil || policy.Quorum == 0 {
		return witnessed.Kept{}, false
	}
	first := witnessed.ShelfOf(c.Origin, l.Location()).First(seq, func(k witnessed.Kept) bool {
		if _, err := chain.OpenCheckpoint(k.Text, c.PublicKey); err != nil || !policy.Met(k) {
			return false
		}
		_, root, err := excerpt.Prove(ctx, l.Place(), tiles, nil, k.Size)
		return err == nil && root == k.Root
	})
	return first, first.Size > 0
}

func eventOf(ctx context.Context, l *op.Handle, ref string) (id string, seq uint64, err error) {
	if seq, err := strconv.ParseUint(ref, 10, 53); err == nil && len(ref) < 2*records.ShortestDigest {
		return ref, seq, nil
	}
	switch seq = state.Seq(ref); {
	case seq == 0 || ref[0] == 'a' || len(ref) >= 2*records.ShortestDigest:
		a, err := results.GetArtifact.Call(ctx, l, op.ID{ID: ref})
		return a.ID, state.Seq(a.ID), err
	case ref[0] == 'n':
		_, err = needs.GetNeed.Call(ctx, l, op.ID{ID: ref})
	}
	return ref, seq, err
}
