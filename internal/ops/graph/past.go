package graph

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/rulebook"
)

const eventsPerReport = 4096

// readPast runs read on the state as it was just after an event or, if seq is zero, at a time.
// Clocks can step back, so a time means everything before the first event that is stamped later.
func readPast(r op.Reading, seq uint64, at time.Time, read func(op.Reading) error) (err error) {
	if err := r.Handle.RefuseExcerpt("a view of the past"); err != nil {
		return err
	}
	head := rules.Head(r.State).Seq
	switch {
	case seq != 0 && !at.IsZero():
		return rules.Invalid("ask for the graph at an event or at a time, not both")
	case seq > head:
		return rules.Invalid("there is no event %d: the last is %d", seq, head)
	}
	past := index.Scratch()
	defer func() { err = errors.Join(err, past.Close()) }()

	then, through := min(rules.At(at), r.Now), cmp.Or(seq, head)
	var last chain.Head
	for line, err := range replay.Lines(r.Ctx, r.Handle.Place(), 1, through, replay.Bodies) {
		if err != nil {
			return err
		}
		if cmp.Or(line.Broken, line.Unreadable) != nil || !line.Follows(last) {
			return fmt.Errorf("%w at %s", chain.ErrDamaged, line.Where())
		}
		if seq != 0 {
			then = rules.At(line.Time)
		} else if line.Time.After(at) {
			through = last.Seq
			break
		}
		if err := rulebook.Apply(past.State, line.Event); err != nil {
			return cmp.Or(past.Err(), fmt.Errorf("%w at %s: %s", chain.ErrDamaged, line.Where(), err.Error()))
		}
		past.Keep()
		if last = line.Head; line.EndsRequest() {
			past.Spill(r.Ctx)
		}
		if last.Seq%eventsPerReport == 0 {
			r.Handle.Options().Progress("replaying", int64(last.Seq), int64(through))
		}
	}
	if last.Seq != through {
		return cmp.Or(r.Ctx.Err(), fmt.Errorf("%w: event %d is missing", chain.ErrDamaged, last.Seq+1))
	}
	r.View = &rules.View{State: past.State, Now: then}
	defer past.RecoverFailedRead(&err)
	err = read(r)
	return cmp.Or(past.Err(), err)
}
