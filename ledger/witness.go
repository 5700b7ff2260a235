package ledger

import (
	"context"

	"github.com/record/record/internal/custody/signing"
	"github.com/record/record/internal/custody/verify"
	"github.com/record/record/internal/ops/witnesses"
)

// The types of witnesses.
//
//nolint:revive // an alias has the comment of what it stands for
type (
	Witness       = signing.Witness
	AddedWitness  = signing.AddedWitness
	Cosigning     = signing.Cosigning
	WitnessDemand = witnesses.Demand
	Witnessed     = verify.Witnessed
	Cosignature   = witnesses.Cosignature
)

// AddWitness makes this user's Checkpoint, Prove and Release collect the cosignature of a C2SP witness. It
// writes to the user's configuration folder, and neither changes the ledger nor calls the witness.
func (l *Ledger) AddWitness(ctx context.Context, url, witnessKey string, options SignOptions) (AddedWitness, error) {
	return signing.AddWitness(ctx, l.handle(), url, witnessKey, options)
}

// ListWitnesses lists this user's witnesses for the ledger, by name.
func (l *Ledger) ListWitnesses(ctx context.Context) ([]Witness, error) {
	return signing.ListWitnesses(ctx, l.handle())
}

// RemoveWitness forgets the witness with a name, a URL or a key. What it cosigned is kept.
func (l *Ledger) RemoveWitness(ctx context.Context, name string) (Witness, error) {
	return signing.RemoveWitness(ctx, l.handle(), name)
}
