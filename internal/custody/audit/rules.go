package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/engine/views"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/rulebook"
)

// A state of more bytes than this spills into a temporary folder.
var bytesInMemory = 400 << 20

const eventsThatMayFit = 1_200_000

// A ruleCheck replays the rules on a state of its own, and holds the ledger's index against that.
type ruleCheck struct {
	*Result
	state    *index.Index
	stored   indexCheck
	redacted map[artifact.Digest]bool

	next      uint64 // the event that the replay needs next
	stopped   bool
	doubtFrom uint64 // the first event that the state may have wrong
}

func newRuleCheck(ctx context.Context, result *Result, o Options) (*ruleCheck, error) {
	stored, err := openIndexCheck(ctx, result, o)
	c := &ruleCheck{Result: result, state: o.state, stored: stored, redacted: map[artifact.Digest]bool{}, next: o.after.Head.Seq + 1}
	if c.state == nil {
		c.state = index.Scratch()
	}
	return c, err
}

// expect keeps the state in memory for as long as it fits, unless it cannot fit anyway.
func (c *ruleCheck) expect(events uint64) {
	c.state.Step = min(c.state.Step, bytesInMemory)
	if events <= eventsThatMayFit && c.state.IsScratch() {
		c.state.Room = bytesInMemory
	} else if c.next == 1 {
		c.state.Learn(events)
	}
}

func (c *ruleCheck) close() {
	if c.state.IsScratch() {
		_ = c.state.Close()
	}
	c.stored.close()
}

func (c *ruleCheck) see(ctx context.Context, line *replay.Line, s standing) {
	if redaction, ok := line.Content.(custody.ArtifactRedacted); ok && s != changed {
		c.redacted[redaction.Digest] = true
	}
	if s == misplaced {
		return
	}
	if s == sound && line.Unreadable != nil && !errors.Is(line.Unreadable, chain.ErrNewer) && c.Newer == nil {
		c.fault("invalid-event", line.Seq, "event %d (%s) is well hashed but invalid: %v", line.Seq, line.Where(), line.Unreadable)
	}
	if s == sound && line.Forged != nil {
		c.seeForged(line)
	}
	if c.stopped = c.stopped || line.Seq != c.next; !c.stopped {
		c.apply(line, s)
	}
	if s == sound {
		c.stored.see(ctx, line, c.state, !c.stopped && c.doubtFrom == 0)
	}
	if !c.stopped && !line.More {
		c.state.Spill(ctx)
	}
}

func (c *ruleCheck) apply(line *replay.Line, s standing) {
	if c.stored.index == nil {
		c.state.ServeRulesOnly()
	}
	unfit := cmp.Or(line.Unreadable, line.Forged)
	err := unfit
	if err == nil {
		err = rulebook.Apply(c.state.State, line.Event)
	}
	if err == nil {
		c.Signing.Count(&rules.View{State: c.state.State}, &line.Event)
	}
	// Views have no say in whether a chain is sound. They are built only to check a stored index.
	if err == nil && c.stored.index != nil {
		views.Apply(c.state.State, &line.Event)
	}
	switch {
	case s == changed && err != nil:
		c.stopped = true
		return
	case errors.Is(err, chain.ErrNewer):
		c.stopped, c.Newer = true, fmt.Errorf("event %d: %w", line.Seq, err)
		return
	case err != nil && unfit == nil:
		c.fault(CodeOf(err), line.Seq, "event %d (%s) breaks a rule: %v%s", line.Seq, line.Where(), err, c.doubt())
	}
	if err != nil {
		rules.Skip(c.state.State, line.Event.Event)
	}
	if (err != nil || s == changed) && c.doubtFrom == 0 {
		c.doubtFrom = line.Seq
	}
	c.state.Keep()
	c.next++
}

func (c *ruleCheck) doubt() string {
	if c.doubtFrom == 0 {
		return ""
	}
	return fmt.Sprintf(" (this may follow from the fault at event %d)", c.doubtFrom)
}

func (c *ruleCheck) finish() error {
	switch {
	case c.Newer != nil:
		c.unchecked("the rules from event %d on, which a newer release wrote", c.next)
	case c.stopped:
		c.unchecked("the rules from event %d on, which cannot be replayed past the damage", c.next)
	default:
		c.Replayed = true
		c.checked("every rule, replayed from the first event")
	}
	c.stored.finish()
	return c.state.Err()
}
