package backup

import (
	"context"
	"errors"
	"iter"

	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/storage"
)

// RestoreEvents makes a ledger's chain whole from a copy, or else changes nothing. indexed is the
// event that the ledger's index ends with.
func RestoreEvents(ctx context.Context, to, from Place, indexed chain.Head) (Mended, error) {
	tip, err := to.Pin(ctx)
	if err != nil {
		return Mended{}, err
	}
	// A first pass changes nothing and holds no lock, so a sound ledger's writers never wait.
	var m merge
	for _, err := range m.lines(ctx, to, from, tip, indexed) {
		if err != nil {
			return Mended{}, err
		}
	}
	switch {
	case !m.disturbed && m.Restored == 0:
	case m.disturbed || to.Traits().Rewritable:
		var kept []string
		kept, err = to.Restore(ctx, func(tip storage.Tip) iter.Seq2[[]byte, error] { return m.lines(ctx, to, from, tip, indexed) })
		m.Kept = kept
	default:
		err = appendTail(ctx, to, from, tip.Head, m.head)
	}
	return m.Mended, err
}

func appendTail(ctx context.Context, to, from storage.Log, after, through chain.Head) (err error) {
	turn, err := to.Begin(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, turn.End()) }()
	var lines []byte
	for line, err := range audit.Linked(ctx, from, after, through, replay.Bodies) {
		if err != nil {
			return err
		}
		if lines = append(lines, line.Text...); line.Head == through || (!line.More && len(lines) >= batchLineBytes) {
			if err := turn.Append(ctx, lines); err != nil {
				return err
			}
			lines = nil
		}
	}
	return nil
}
