package backup

import (
	"context"
	"errors"

	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/custody/signing"
	"github.com/record/record/internal/custody/verify"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
)

// AcceptLoss is described at ledger.Ledger.AcceptLoss.
func AcceptLoss(ctx context.Context, l *op.Handle, from string) (r Repaired, err error) {
	// Through a server only the user's own memory changes, which takes no right.
	if from != "" || !l.Traits().Served {
		if err := mayRepair(ctx, l); err != nil {
			return r, op.AsError(err)
		}
	}
	var source *op.Handle
	if from != "" {
		if refusal := l.Traits().ReadOnly; refusal != nil {
			return r, op.AsError(refusal)
		}
		if source, err = op.Open(ctx, from, l.Options()); err != nil {
			return r, err
		}
		defer source.Close()
		if err := sameLedger(ctx, l, source); err != nil {
			return r, op.AsError(err)
		}
	}
	reached, err := giveUp(ctx, l)
	if err != nil {
		return r, op.AsError(err)
	}
	if source != nil {
		r, err = repair(ctx, l, placeOf(source))
	} else {
		r.Report, err = verify.Ledger(ctx, l, verify.VerifyOptions{})
	}
	r.GivenUp = reached
	return r, op.AsError(err)
}

// sameLedger keeps a mistaken copy from costing the only sign of the loss.
func sameLedger(ctx context.Context, l, source *op.Handle) error {
	own, ownErr := audit.HeadAt(ctx, l.Place(), 1)
	other, otherErr := audit.HeadAt(ctx, source.Place(), 1)
	if ownErr == nil && otherErr == nil && own != other {
		return rules.Refuse("diverged", "%s is another ledger, so nothing was changed; try another copy", source.Location())
	}
	return nil
}

// giveUp silences each witness of events that the chain lacks, and returns the last event that any of them knew.
func giveUp(ctx context.Context, l *op.Handle) (reached uint64, err error) {
	if l.Traits().ReadOnly != nil {
		return giveUpAsReader(ctx, l)
	}
	if reached, err = l.Place().AcceptLoss(ctx); err != nil {
		return 0, err
	}
	audited, _, err := abandonTrail(ctx, l)
	if reached = max(reached, audited); err != nil || l.Traits().Served {
		return reached, err
	}
	if err := l.Engine().DropState(ctx); err != nil {
		return 0, err
	}
	indexed, err := signing.IndexedHead(ctx, l)
	if err != nil {
		return 0, err
	}
	held, err := audit.HeadAt(ctx, l.Place(), indexed.Seq)
	if held == indexed || (err != nil && !errors.Is(err, chain.ErrDamaged)) {
		return reached, err
	}
	return max(reached, indexed.Seq), discardIndex(ctx, l)
}

// giveUpAsReader changes only the user's own memory, and is refused if that holds nothing against the ledger.
func giveUpAsReader(ctx context.Context, l *op.Handle) (uint64, error) {
	reached, abandoned, err := abandonTrail(ctx, l)
	switch {
	case err != nil:
		return 0, err
	case rolledBack(ctx, l) != nil:
		note, _ := l.LastHead().Due()
		return max(reached, note.Head.Seq), l.LastHead().Forget()
	case !abandoned:
		return 0, l.Traits().ReadOnly
	}
	return reached, nil
}

// abandonTrail returns the audited event that the ledger has lost. An audit of another ledger shows no loss.
func abandonTrail(ctx context.Context, l *op.Handle) (lost uint64, abandoned bool, err error) {
	loss, err := audit.AbandonTrail(ctx, l.AuditDir(), l.Place())
	if err == nil && loss.Code == "other-ledger" {
		l.Options().Notify("your last clean audit was of another ledger and is now forgotten, so the next verify --since-last reads everything")
	}
	return loss.Seq, loss.Code != "", err
}
