package audit

import (
	"context"
	"fmt"
	"iter"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/storage"
)

// Linked yields the lines between two heads, and ends with chain.ErrDamaged unless they are the
// whole chain from the one to the other. It is for work that must stop at the first fault.
func Linked(ctx context.Context, log storage.Log, after, through chain.Head, depth replay.Depth) iter.Seq2[*replay.Line, error] {
	return func(yield func(*replay.Line, error) bool) {
		for line, err := range replay.Lines(ctx, log, after.Seq+1, through.Seq, depth) {
			if err == nil && (line.Broken != nil || !line.Follows(after)) {
				err = fmt.Errorf("%w at event %d (%s)", chain.ErrDamaged, after.Seq+1, line.Where())
			}
			if !yield(line, err) || err != nil {
				return
			}
			after = line.Head
		}
		if after != through {
			yield(nil, fmt.Errorf("%w: it does not lead from event %d to event %d", chain.ErrDamaged, after.Seq, through.Seq))
		}
	}
}

// HeadAt returns the event that is stored under a seq, or the zero head if that is 0.
func HeadAt(ctx context.Context, log storage.Log, seq uint64) (chain.Head, error) {
	if seq == 0 {
		return chain.Head{}, nil
	}
	for line, err := range replay.Lines(ctx, log, seq, seq, replay.Links) {
		if err != nil {
			return chain.Head{}, err
		}
		if line.Broken == nil && line.Seq == seq {
			return line.Head, nil
		}
	}
	return chain.Head{}, fmt.Errorf("%w at event %d", chain.ErrDamaged, seq)
}
