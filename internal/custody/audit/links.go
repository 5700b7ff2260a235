package audit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/storage"
)

// A standing is how far a line can be believed.
type standing int

const (
	sound     standing = iota // matches its hash, and is further on than any line before it
	changed                   // does not match its hash
	misplaced                 // matches its hash, but comes twice or too late
)

// A linkCheck tells apart the ways in which lines can fail to be a chain.
type linkCheck struct {
	*Result
	head    chain.Head // the furthest line that matches its hash
	damaged uint64     // the changed events since then
	gaps    []gap      // in order
	run     run
}

// A gap is events that were passed over. They may still turn up.
type gap struct {
	first, last uint64
	before      string
}

// A run is neighbouring lines with the same thing wrong, which make one fault.
type run struct {
	code, what  string
	first, last uint64
	source      string
	from, to    int
}

func (c *linkCheck) see(line *replay.Line) standing {
	if errors.Is(line.Broken, chain.ErrLineEndings) {
		if _, ok := Unconverted(line.Text); ok {
			c.extend(line, line.Seq, "line-endings", "line endings were converted to CRLF, as git does unless .gitattributes says * -text")
			line.Broken = nil
		}
	}
	switch {
	case line.Broken != nil:
		c.seeChanged(line)
		return changed
	case line.Seq <= c.head.Seq && c.fill(line.Seq):
		c.extend(line, line.Seq, "reordered-event", fmt.Sprintf("out of order, stored after event %d", c.head.Seq))
		return misplaced
	case line.Seq <= c.head.Seq:
		c.extend(line, line.Seq, "repeated-event", "repeated")
		return misplaced
	case line.Seq > c.head.Seq+c.damaged+1:
		c.gaps = append(c.gaps, gap{c.head.Seq + c.damaged + 1, line.Seq - 1, line.Where()})
	case line.Seq == c.head.Seq+1 && line.Prev != c.head.Hash:
		c.fault("bad-link", line.Seq, "event %d (%s) does not link to the event before it: one of the two was replaced, and its hash computed anew", line.Seq, line.Where())
	}
	if len(c.gaps) == 0 && c.damaged == 0 && Misnamed(line) {
		c.fault("misnamed-segment", line.Seq, "%s starts with event %d, and not with the one that it is named for", line.Source, line.Seq)
	}
	c.head, c.damaged = line.Head, 0
	return sound
}

// Unconverted returns the line that was written, if line is that one with CRLF for its LF.
func Unconverted(line []byte) ([]byte, bool) {
	text, converted := bytes.CutSuffix(line, []byte("\r\n"))
	text = append(slices.Clip(text), '\n')
	_, err := chain.CheckLine(text)
	return text, converted && err == nil
}

// seeChanged counts a line as the next event. What the line says of its own place may be the very
// thing that changed.
func (c *linkCheck) seeChanged(line *replay.Line) {
	if line.Seq != 0 || c.damaged == 0 {
		c.damaged++
	}
	seq := c.head.Seq + c.damaged
	switch {
	case errors.Is(line.Broken, chain.ErrUnfinished):
		c.extend(line, seq, "cut-event", "cut short, with no end to the line, as in a copy that cp, tar or rsync made while the ledger was being written")
	case bytes.HasPrefix(line.Text, []byte("\uFEFF")):
		c.extend(line, seq, "malformed-event", "a byte order mark was put before it, as some editors do on saving")
	case errors.Is(line.Broken, chain.ErrMalformed):
		c.extend(line, seq, "malformed-event", "changed beyond reading: no hash, seq and prev start the line")
	default:
		c.fault("bad-hash", seq, "event %d (%s) was changed: it does not match its hash", seq, line.Where())
	}
}

// Misnamed reports whether a line starts a segment that is named for another seq. Readers go by
// those names.
func Misnamed(line *replay.Line) bool {
	if line.Number != 1 {
		return false
	}
	var named uint64
	_, err := fmt.Sscanf(line.Source, "chain/%d.jsonl", &named)
	return err == nil && named != line.Seq
}

// fill takes an event out of the gaps, and reports whether it was in one.
func (c *linkCheck) fill(seq uint64) bool {
	i, found := slices.BinarySearchFunc(c.gaps, seq, func(g gap, seq uint64) int {
		if g.last < seq {
			return -1
		}
		return int(max(g.first, seq) - seq)
	})
	if found {
		g := c.gaps[i]
		rest := []gap{{g.first, seq - 1, g.before}, {seq + 1, g.last, g.before}}
		c.gaps = slices.Replace(c.gaps, i, i+1, slices.DeleteFunc(rest, func(g gap) bool { return g.first > g.last })...)
	}
	return found
}

func (c *linkCheck) extend(line *replay.Line, seq uint64, code, what string) {
	if r := &c.run; r.what == what && r.source == line.Source && r.to+1 == line.Number && seq-r.last <= 1 {
		r.last, r.to = seq, line.Number
		return
	}
	c.endRun()
	c.run = run{code: code, what: what, first: seq, last: seq, source: line.Source, from: line.Number, to: line.Number}
}

func (c *linkCheck) endRun() {
	r := c.run
	if r.code == "" {
		return
	}
	lines := fmt.Sprintf("line %d", r.from)
	if r.to > r.from {
		lines = fmt.Sprintf("lines %d to %d", r.from, r.to)
	}
	c.fault(r.code, r.first, "%s (%s %s): %s", span(r.first, r.last), r.source, lines, r.what)
}

func (c *linkCheck) finish(tip storage.Tip) {
	c.endRun()
	for _, g := range c.gaps {
		c.fault("missing-event", g.first, "%s: missing before %s", span(g.first, g.last), g.before)
	}
	c.Head, c.Events, c.Torn = c.head, c.head.Seq+c.damaged, tip.Torn
	switch end, due := c.Events, max(tip.Head.Seq, tip.Acknowledged.Seq); {
	case tip.RolledBack && end < due:
		c.lose("cut-tail", end+1, "%v", tip.Damage)
	case tip.RolledBack:
		c.lose("rewritten", tip.Acknowledged.Seq, "%v", tip.Damage)
	case end < due:
		c.lose("cut-tail", end+1, "the tail is cut off: the chain ends at event %d, but event %d was acknowledged. %s", end, due, storage.CutTailAdvice)
	case end == 0:
		c.fault("missing-event", 1, "the chain has no events")
	case c.head.Seq == tip.Acknowledged.Seq && c.head != tip.Acknowledged:
		c.lose("rewritten", c.head.Seq, "event %d is not the one that was acknowledged: the chain was rewritten", c.head.Seq)
	case tip.Damage != nil && len(c.Faults) == 0:
		c.fault("damaged", tip.Head.Seq+1, "%v", tip.Damage)
	}
	c.Checked = slices.Insert(c.Checked, 0, "every event's hash, and its link to the one before")
}

// lose adds a fault that can be given up as well as repaired.
func (r *Result) lose(code string, seq uint64, format string, args ...any) {
	r.Lost = true
	r.fault(code, seq, format, args...)
}
