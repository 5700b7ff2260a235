package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/storage"
)

// Mended says how a ledger's stored lines depart from its true chain.
type Mended struct {
	Restored  uint64   // events taken from the copy, or given back their line endings
	Diverged  uint64   // the event at which the copy takes another course, if it does
	Kept      []string // where the damaged files are now
	disturbed bool     // stored lines must change, and appending will not do
}

// A merge works out the true chain from a ledger's own lines and a copy's. Hashes decide: a line
// counts only if it matches its own, and follows the line before.
type merge struct {
	Mended
	own, other   *reader
	name         string // of the copy
	head         chain.Head
	last         []byte
	witnesses    []chain.Head // events that the ledger is known to have had
	vouchedUntil uint64       // the copy holds the witness with this seq
}

func (m *merge) lines(ctx context.Context, to, from Place, tip storage.Tip, indexed chain.Head) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		theirs, err := from.Pin(ctx)
		if err != nil {
			yield(nil, err)
			return
		}
		*m = merge{own: read(ctx, to, tip), other: read(ctx, from, theirs), name: from.Name, witnesses: []chain.Head{tip.Acknowledged, indexed}}
		defer m.own.stop()
		defer m.other.stop()
		for _, witness := range m.witnesses {
			if held, _ := audit.HeadAt(ctx, from, witness.Seq); held == witness {
				m.vouchedUntil = max(m.vouchedUntil, witness.Seq)
			}
		}
		for {
			line, err := m.next()
			if err = cmp.Or(m.own.err, m.other.err, err); err != nil {
				yield(nil, err)
			}
			if err != nil || line == nil || !yield(line.Text, nil) {
				break
			}
		}
		m.Restored += m.own.converted
		// Where only the tail is gone, a database can be mended by appending.
		appendable := !to.Traits().Rewritable && tip.Acknowledged.Seq > tip.Head.Seq
		m.disturbed = m.disturbed || m.own.disturbed || (tip.Damage != nil && !appendable)
	}
}

func (m *merge) next() (*replay.Line, error) {
	seq := m.head.Seq + 1
	mine, theirs := m.own.take(seq), m.other.take(seq)
	if m.Diverged != 0 {
		theirs = nil
	}
	if mine != nil && theirs != nil && mine.Hash != theirs.Hash {
		if after := m.own.peek(); seq <= m.vouchedUntil || (after != nil && after.Follows(theirs.Head)) {
			mine, m.disturbed = nil, true
		} else {
			m.Diverged = seq
		}
	}
	line := cmp.Or(mine, theirs)
	if mine == nil {
		// Past its seal a ledger goes on in another place, and must not come alive here as well.
		if done := m.own.peek() == nil && m.head.Seq >= m.due(); done && (theirs == nil || isSeal(m.last)) {
			return nil, nil
		}
		if theirs == nil {
			return nil, fmt.Errorf("%w, and %s has no sound event %d to mend it with; try a newer copy", chain.ErrDamaged, m.name, seq)
		}
		m.Restored, m.disturbed = m.Restored+1, m.disturbed || m.own.peek() != nil
	}
	for _, witness := range m.witnesses {
		if !line.Follows(m.head) || (witness.Seq == seq && witness != line.Head) {
			return nil, rules.Refuse("diverged", "%s does not fit this ledger at event %d, so nothing was changed; try another copy", m.name, seq)
		}
	}
	m.head, m.last = line.Head, line.Text
	return line, nil
}

// due is how far the chain is known to have reached.
func (m *merge) due() uint64 {
	acknowledged, indexed := m.witnesses[0].Seq, m.witnesses[1].Seq
	if acknowledged == 0 {
		return max(indexed, m.own.reach)
	}
	return max(indexed, acknowledged)
}

func isSeal(line []byte) bool {
	event, _ := chain.ParseLine(line)
	return event.Type == custody.LedgerSealed{}.EventType()
}

// A reader yields the lines of a log that match their hashes.
type reader struct {
	next func() (*replay.Line, error, bool)
	stop func()
	held *replay.Line
	err  error

	sound     uint64 // the last seq that it yielded
	reach     uint64 // the same, or one more if a finished line after that is broken
	converted uint64
	disturbed bool
}

func read(ctx context.Context, log storage.Log, tip storage.Tip) *reader {
	through := tip.Head.Seq
	if tip.Damage != nil {
		through = storage.End
	}
	r := new(reader)
	r.next, r.stop = iter.Pull2(replay.Lines(ctx, log, 1, through, replay.Links))
	return r
}

func (r *reader) peek() *replay.Line {
	for r.held == nil && r.err == nil {
		line, err, more := r.next()
		if r.err = err; !more || err != nil {
			break
		}
		r.disturbed = r.disturbed || line.Broken != nil || audit.Misnamed(line)
		if errors.Is(line.Broken, chain.ErrLineEndings) {
			if text, ok := audit.Unconverted(line.Text); ok {
				line.Text, line.Broken, r.converted = text, nil, r.converted+1
			}
		}
		if line.Broken == nil {
			r.held, r.sound, r.reach = line, line.Seq, line.Seq
		} else if !errors.Is(line.Broken, chain.ErrUnfinished) {
			r.reach = r.sound + 1
		}
	}
	return r.held
}

// take returns the line with a seq if that is next, and passes over any that come too late.
func (r *reader) take(seq uint64) *replay.Line {
	for line := r.peek(); line != nil && line.Seq <= seq; line = r.peek() {
		if r.held = nil; line.Seq == seq {
			return line
		}
		r.disturbed = true
	}
	return nil
}
