package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/filelock"
)

var (
	errForeignIndex = errors.New("it belongs to another ledger")
	errRewound      = errors.New("the database has failed over, and lacks events that were read from it before")
)

// refresh brings the state up to the log's tip, without the writers' turn. If the error wraps
// chain.ErrDamaged, the state can still be read.
func (e *Engine) refresh(ctx context.Context) (storage.Tip, error) {
	for discarded, rebuilding := false, false; ; {
		if err := e.openIndex(ctx); err != nil {
			return storage.Tip{}, err
		}
		// The tip is pinned after the index is opened, so an honest index is never ahead of it.
		tip, err := e.Log.Pin(ctx)
		if err != nil {
			return tip, err
		}
		e.takeTail(ctx, tip.Head)
		if err = e.checkIndex(ctx, tip); err == nil {
			if tip.Head.Seq > 2*rules.Head(e.index.State).Seq+replayStep {
				e.index.Learn(tip.Head.Seq)
			}
			err = replay.Advance(ctx, e.Log, e.index.State, tip.Head.Seq, replayStep)
			if errors.Is(err, chain.ErrDamaged) {
				// A head that was taken on trust may be what the next event does not follow.
				e.checked = false
				err = cmp.Or(e.checkIndex(ctx, tip), err)
			}
		}
		if errors.Is(e.index.Err(), index.ErrMoved) {
			_ = e.index.Close()
			e.index, e.holdFiles = nil, true
			continue
		}
		if fault := e.index.Err(); fault != nil || errors.Is(err, errForeignIndex) || errors.Is(err, errRewound) {
			if discarded {
				return tip, fmt.Errorf("the index cannot be rebuilt: %w", cmp.Or(fault, err))
			}
			discarded = true
			if err := e.discardIndex(ctx, cmp.Or(fault, err)); err != nil {
				return tip, err
			}
			continue
		}
		if err != nil {
			return tip, cmp.Or(tip.Damage, err)
		}

		at := rules.Head(e.index.State).Seq
		if rebuilding = rebuilding || at < tip.Head.Seq; rebuilding {
			e.Progress("indexing", int64(at), int64(tip.Head.Seq))
		}
		switch {
		case at < tip.Head.Seq:
			e.keepUp(index.OneOfMany)
			continue
		case e.index.IsScratch():
		case rebuilding:
			rebuilding = false
			e.fold(ctx, 0, index.LastOfMany)
		default:
			e.keepUp(index.Routine)
		}
		if e.checked {
			return tip, tip.Damage
		}
	}
}

func (e *Engine) openIndex(ctx context.Context) error {
	if e.alive.Err() != nil {
		return ErrClosed
	}
	if e.index != nil {
		return nil
	}
	e.checked = false
	if e.LeaveNoTrace {
		if e.index = index.Scratch(); e.Recall != nil {
			e.Recall(e.index.State)
		}
		return nil
	}
	open := index.OpenLightly
	if e.holdFiles {
		open = index.Open
	}
	x, err := open(ctx, e.IndexDir, e.LockWait)
	if errors.Is(err, filelock.ErrTimeout) || ctx.Err() != nil {
		_ = x.Close()
		return cmp.Or(err, ctx.Err())
	}
	if err != nil {
		// A ledger that this user may only read can still be replayed from its start.
		_ = x.Close()
		x = index.Scratch()
	} else if x.Discarded != nil {
		e.Notify(fmt.Sprintf("rebuilding the index: %v", x.Discarded))
	}
	e.index = x
	return nil
}

func (e *Engine) discardIndex(ctx context.Context, why error) error {
	e.Notify(fmt.Sprintf("rebuilding the index: %v", why))
	x := e.index
	e.index = nil
	return x.Discard(ctx)
}

// checkIndex makes sure that the state's head is an event of the chain.
func (e *Engine) checkIndex(ctx context.Context, tip storage.Tip) error {
	head := rules.Head(e.index.State)
	trusted := e.checked && e.contradicted == nil
	e.contradicted = nil
	if head.Seq == 0 || head == tip.Head || (trusted && head.Seq < tip.Head.Seq) {
		e.checked = true
		return nil
	}
	if head.Seq < tip.Head.Seq {
		link, err := e.linkAt(ctx, head.Seq)
		if e.checked = link.Head == head; e.checked || err != nil {
			return err
		}
	}
	if first, err := replay.Change(ctx, e.Log, 1, 1); err == nil {
		if created, ok := first[0].Content.(rules.LedgerCreated); ok && created.ID != rules.Settings(e.index.State).ID {
			return errForeignIndex
		}
	}
	if e.Log.Rewound(ctx) {
		return errRewound
	}
	// The index is now the best witness of what was acknowledged: it is kept, and reads may use it.
	e.checked = true
	e.contradicted = notInChain(head, tip.Head)
	return e.contradicted
}

func notInChain(indexed, tip chain.Head) error {
	if indexed.Seq > tip.Seq {
		return fmt.Errorf("%w: the index is ahead of it, at event %d against %d, so events were lost", chain.ErrDamaged, indexed.Seq, tip.Seq)
	}
	return fmt.Errorf("%w: its event %d is not the one that was indexed, so it was rewritten or replaced", chain.ErrDamaged, indexed.Seq)
}

func (e *Engine) linkAt(ctx context.Context, seq uint64) (chain.Link, error) {
	for block, err := range e.Log.Read(ctx, seq, seq) {
		link, _ := chain.CheckLine(block.Data)
		return link, err
	}
	return chain.Link{}, nil
}
