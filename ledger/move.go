package ledger

import (
	"context"
	"fmt"

	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/backup"
	"github.com/record/record/internal/engine"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
)

type sealRequest struct {
	To string `json:"to"`
}

var seal = declare(operation[sealRequest, chain.Head]{
	name: "ledger.seal", summary: "End all writing here, as one step of record copy --move.", access: AdminAccess,
	plan: func(w writing, req sealRequest) error {
		if earlier, sealed := custody.SealOf(&w.View); sealed && earlier.To == req.To {
			w.Repeat(earlier.Seq)
			return nil
		}
		return w.Emit(custody.LedgerSealed(req))
	},
	reply: func(_ *rules.View, _ sealRequest, events []rules.Event) (chain.Head, error) {
		e, _ := last[custody.LedgerSealed](events)
		return e.Head, nil
	},
})

// maySeal refuses a move that the key cannot finish, before it has made a second working ledger.
func (l *Ledger) maySeal(ctx context.Context) error {
	if l.remote == nil {
		return l.permit(seal.name, seal.access)
	}
	k, err := l.OwnKey(ctx)
	if err != nil {
		return err
	}
	return (&Ledger{actor: l.actor, holder: &keyHolder{Key: k}}).permit(seal.name, seal.access)
}

// move copies the bulk first, so that writers are shut out only while the rest is copied.
func (l *Ledger) move(ctx context.Context, target *Ledger, c *backup.Copier) error {
	if done, err := l.movedTo(ctx, target, c); done || err != nil {
		return err
	}
	if err := c.Run(ctx); err != nil {
		return err
	}
	sealed, err := seal.call(ctx, l.Once(""), sealRequest{To: target.Location()})
	if err != nil {
		return err
	}
	if err = c.Run(ctx); err == nil {
		err = target.engine.Write(ctx, engine.Write{
			Actor: l.actor,
			Plan:  func(change *engine.Change) error { return change.Emit(custody.LedgerResumed{At: target.Location()}) },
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

// movedTo reports whether this very move was finished before.
func (l *Ledger) movedTo(ctx context.Context, target *Ledger, c *backup.Copier) (bool, error) {
	source, err := l.log.Pin(ctx)
	if err != nil {
		return false, err
	}
	there, err := target.log.Pin(ctx)
	if err != nil || there.Head.Seq <= source.Head.Seq {
		return false, err
	}
	next, err := replay.Change(ctx, target.log, source.Head.Seq+1, there.Head.Seq)
	if err != nil {
		return false, err
	}
	c.Head = there.Head
	return next[0].Follows(source.Head) && next[0].Content == custody.LedgerResumed{At: target.Location()}, nil
}
