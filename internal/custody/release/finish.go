package release

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/custody/signing"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/ops/releases"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/trust"
	"github.com/record/record/internal/storage/folder"
)

// finish signs the chain exactly as far as the release, whatever others have written since. So the
// signature tells this release from every other of the same ledger.
func (r *releasing) finish(ctx context.Context, draft *Draft) error {
	latest, tiles, err := signing.SignOnward(ctx, r.Handle, r.options.SignOptions)
	if err != nil {
		return err
	}
	own, err := r.ownLines(ctx)
	if err != nil {
		return err
	}
	r.Options().Progress("proving the excerpt", 0, 1)
	proof, root, err := excerpt.Prove(ctx, r.Place(), tiles, slices.Concat(r.excerpt.Lines, own), r.event.Seq)
	if err != nil {
		return err
	}
	r.Options().Progress("proving the excerpt", 1, 1)
	if r.options.WithChain {
		copied, err := draft.CopyChain(ctx, r.Place(), r.event.Seq, chain.Head{Seq: latest.Size, Hash: latest.Head}, progressOf(r.Handle, "copying the chain"))
		if err != nil {
			return err
		}
		if copied != root {
			return fmt.Errorf("%w: it is not the chain that was signed", chain.ErrDamaged)
		}
	}
	signed, err := chain.SignCheckpoint(chain.Checkpoint{Origin: latest.Origin, Size: r.event.Seq, Root: root}, r.key.Private)
	if err != nil {
		return err
	}
	exact := signing.Checkpoint{Origin: latest.Origin, Size: r.event.Seq, PublicKey: r.key.Public, Text: string(signed)}
	if err := exact.Cosign(ctx, r.Handle, tiles); err != nil {
		return err
	}
	exact.Warn(r.Handle)
	signed, r.witnesses = []byte(exact.Text), exact.Witnesses
	err = errors.Join(draft.Write(folder.ReleaseFile, bytes.Join(own, nil)), draft.Write(folder.ProofFile, proof.Format()), draft.Write(folder.CheckpointFile, signed))
	if err == nil {
		err = r.checkNoneRedacted(ctx)
	}
	if err != nil {
		return err
	}
	return draft.Finish()
}

// ownLines returns the release's events, after any upgrade, grant or revocation since the plan was made.
func (r *releasing) ownLines(ctx context.Context) ([][]byte, error) {
	var seqs []uint64
	first := r.event.Seq + 1 - uint64(releases.CountEvents(r.excerpt.Published))
	for line, err := range replay.Lines(ctx, r.Place(), r.plan.At+1, first, replay.Bodies) {
		if err != nil {
			return nil, err
		}
		switch line.Content.(type) {
		case rules.LedgerUpgraded, trust.Granted, trust.Revoked:
			seqs = append(seqs, line.Seq)
		}
	}
	for seq := first; seq <= r.event.Seq; seq++ {
		seqs = append(seqs, seq)
	}
	return excerpt.Fetch(ctx, r.Place(), seqs)
}

// checkNoneRedacted looks for redactions that the plan did not know of.
func (r *releasing) checkNoneRedacted(ctx context.Context) error {
	since := map[artifact.Digest]bool{}
	if _, err := audit.Redactions(ctx, r.Place(), min(r.plan.At, r.event.Seq), since); err != nil {
		return err
	}
	for d := range since {
		if r.taken[d] {
			return rules.Refuse("redacted", "some of its bytes were redacted meanwhile; make a new release")
		}
	}
	return nil
}
