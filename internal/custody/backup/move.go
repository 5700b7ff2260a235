package backup

import (
	"context"
	"fmt"

	"github.com/record/record/internal/engine"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/upkeep"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/trust"
)

// move copies the bulk first, so that writers are shut out only while the rest is copied.
func move(ctx context.Context, l *op.Handle, target *op.Handle, c *Copier) error {
	if done, err := movedTo(ctx, l, target, c); done || err != nil {
		return err
	}
	if err := c.Run(ctx); err != nil {
		return err
	}
	if loss := rolledBack(ctx, target); loss != nil {
		return rules.Refuse("diverged", "the source was not sealed, because in %s, %v", target.Location(), loss)
	}
	if err := canResume(ctx, l, target); err != nil {
		return err
	}
	sealed, err := upkeep.Seal.Call(ctx, l.Once(""), upkeep.SealRequest{To: target.Location()})
	if err != nil {
		return err
	}
	if err = c.Run(ctx); err == nil {
		err = target.Engine().Write(ctx, engine.Write{
			Actor: l.Actor(), KeepFormat: true,
			Plan: func(change *engine.Change) error { return change.Emit(custody.LedgerResumed{At: target.Location()}) },
			Reply: func(_ *rules.View, events []rules.Event) error {
				c.Head = events[0].Head
				return nil
			},
		})
	}
	if err != nil {
		return fmt.Errorf("the source is sealed at event %d, and the same command finishes the move: %w", sealed.Seq, err)
	}
	return nil
}

// canResume refuses the move of a signed ledger that a server would seal, and that this user's own key could
// not then resume.
func canResume(ctx context.Context, l, target *op.Handle) error {
	return target.Engine().Read(ctx, func(v *rules.View) error {
		if _, signed := trust.RootOf(v); !signed {
			return nil
		}
		key, err := target.SigningKey(v)
		if err != nil {
			return err
		}
		g, err := trust.Permit(v, key.Public, rules.Author{Actor: l.Actor()})
		if err == nil && !g.Vouches() {
			err = rules.Refuse(trust.Forbidden, "moving a signed ledger takes a signing key with the role admin, and the key of %s has the role %s", g.Name, g.Role)
		}
		return err
	})
}

// movedTo reports whether this very move was finished before.
func movedTo(ctx context.Context, l *op.Handle, target *op.Handle, c *Copier) (bool, error) {
	source, err := l.Place().Pin(ctx)
	if err != nil {
		return false, err
	}
	there, err := target.Place().Pin(ctx)
	if err != nil || there.Head.Seq <= source.Head.Seq {
		return false, err
	}
	next, err := replay.Change(ctx, target.Place(), source.Head.Seq+1, there.Head.Seq)
	if err != nil {
		return false, err
	}
	c.Head = there.Head
	return next[0].Follows(source.Head) && next[0].Content == custody.LedgerResumed{At: target.Location()}, nil
}
