package signing

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/storage/witnessed"
)

// Of the checkpoints that a timer makes, the latest is kept, and one from each stretch of this length.
const keepEvery = 10 * time.Minute

// KeepWitnessed has the ledger cosigned now and at each interval, until ctx ends. It does nothing while
// the user has no witness for the ledger, or while all of them have seen its head.
func KeepWitnessed(ctx context.Context, l *op.Handle, every time.Duration, log *slog.Logger) {
	t := timer{Handle: l, log: log}
	for ticks := time.Tick(every); ; {
		if err := t.round(ctx); err != nil && ctx.Err() == nil {
			t.tell(ctx, slog.LevelError, "no checkpoint was cosigned: "+err.Error())
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

type timer struct {
	*op.Handle
	log  *slog.Logger
	told string

	seen   chain.Head // by all of
	seenBy []witnessed.Entry

	last    Checkpoint
	lastFor time.Time // when the last one that stays was made
	stays   bool
}

func (t *timer) round(ctx context.Context) error {
	origin, err := Origin(ctx, t.Handle)
	if err != nil {
		return err
	}
	entries, err := witnessed.List(origin)
	if err != nil || len(entries) == 0 {
		return err
	}
	if tip, err := t.Place().Pin(ctx); err != nil || (tip.Head == t.seen && slices.Equal(entries, t.seenBy)) {
		return err
	}
	c, _, err := sign(ctx, t.Handle, SignOptions{}, onward|cosigned)
	if err != nil {
		return err
	}
	if missing := Missing(c.Witnesses); len(missing) > 0 {
		t.tell(ctx, slog.LevelWarn, strings.Join(missing, "; "))
	} else {
		t.seen, t.seenBy = chain.Head{Seq: c.Size, Hash: c.Head}, entries
		t.tell(ctx, slog.LevelInfo, "every witness is cosigning")
	}
	t.thin(c)
	return nil
}

// tell logs only what differs from the round before.
func (t *timer) tell(ctx context.Context, level slog.Level, message string) {
	if message != t.told {
		t.log.Log(ctx, level, message)
	}
	t.told = message
}

func (t *timer) thin(c Checkpoint) {
	if c.Size == t.last.Size && c.signers() == t.last.signers() {
		return
	}
	if !t.stays && c.signers() == t.last.signers() {
		witnessed.ShelfOf(c.Origin, t.Location()).Drop(t.last.Size, t.last.signers())
	}
	if t.last, t.stays = c, time.Since(t.lastFor) >= keepEvery; t.stays {
		t.lastFor = time.Now()
	}
}
