package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/views"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/rulebook"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/storage"
)

// Advance applies the events after s's head, through a seq that ends a change, or to the first end
// of a change once most events are applied. At a fault it leaves s at the last whole change before
// it, and returns an error that wraps chain.ErrDamaged or chain.ErrNewer.
func Advance(ctx context.Context, log storage.Log, s *state.State, through, most uint64) error {
	head := rules.Head(s)
	if head.Seq >= through {
		return nil
	}
	enough := head.Seq + most
	s.Keep()
	defer s.Rollback(0)
	for line, err := range Scan(ctx, log, head.Seq+1, through, Signatures, rules.Settings(s).ID) {
		if err != nil {
			return err
		}
		if err := applyLine(s, line, head); errors.Is(err, chain.ErrNewer) {
			return fmt.Errorf("event %d: %w", head.Seq+1, err)
		} else if err != nil {
			// The cause is not wrapped: a stored event's refusal is no refusal of the caller's request.
			return fmt.Errorf("%w at event %d (%s): %s", chain.ErrDamaged, head.Seq+1, line.Where(), err.Error())
		}
		if head = line.Head; line.More {
			continue
		}
		if s.Keep(); head.Seq >= min(through, enough) {
			return nil
		}
	}
	return fmt.Errorf("%w: it has no whole change from event %d through %d", chain.ErrDamaged, head.Seq, through)
}

func applyLine(s *state.State, line *Line, head chain.Head) error {
	if line.Broken == nil && !line.Follows(head) {
		return errors.New("the line does not follow the one before it")
	}
	if err := cmp.Or(line.Broken, line.Unreadable, line.Forged); err != nil {
		return err
	}
	return Apply(s, &line.Event)
}

// Apply puts the next event to the rules and then, if they admit it, to the views.
func Apply(s *state.State, e *rules.Event) error {
	err := rulebook.Apply(s, *e)
	if err == nil {
		views.Apply(s, e)
	}
	return err
}

// Change reads the events from a seq to the end of its request.
func Change(ctx context.Context, log storage.Log, from, head uint64) ([]rules.Event, error) {
	var events []rules.Event
	for block, err := range log.Read(ctx, from, head) {
		if err != nil {
			return nil, err
		}
		for _, line := range (reading{depth: Bodies}).read(block, nil) {
			if cmp.Or(line.Broken, line.Unreadable) != nil || line.Seq != from+uint64(len(events)) {
				return nil, fmt.Errorf("%w at %s", chain.ErrDamaged, line.Where())
			}
			if events = append(events, line.Event); line.EndsRequest() {
				return events, nil
			}
		}
	}
	return nil, fmt.Errorf("%w: event %d is missing", chain.ErrDamaged, from+uint64(len(events)))
}
