// Package backup copies a ledger's events and objects to another place, and mends a ledger from
// such a copy. It knows logs and stores only by their interfaces.
package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/storage"
)

// A batch is stored at the end of the change that takes it past one of these.
const (
	batchLineBytes   = 4 << 20
	batchObjectBytes = 256 << 20
	batchObjects     = 1024

	objectsAtOnce = 16
)

// A Place is where a ledger is kept.
type Place struct {
	Name string
	storage.Place
}

// Added counts what a copy added to its target.
type Added struct {
	Head    chain.Head // of the target
	Events  uint64
	Objects int
	Bytes   int64 // of the objects
}

// A Copier brings one ledger up to another. After every batch the target is a whole ledger, so an
// interrupted copy goes on where it stopped.
type Copier struct {
	From, To Place
	Progress func(task string, done, total int64)
	Moving   bool // the source is about to be sealed, so the target may be taken past a seal of its own
	Added

	redacted map[artifact.Digest]bool // after the target's head; earlier ones are never named again
	tip      storage.Tip
	drops    audit.Drops // read only once an object is missed
	format   int         // of the target, or 0 until it is needed
}

// named is an object, and an event that names it.
type named struct {
	digest artifact.Digest
	seq    uint64
}

type batch struct {
	lines    []byte
	head     chain.Head
	objects  []named
	size     int64
	erase    []artifact.Digest
	upgraded int // the format that it raises the ledger to, if any
}

// Run copies what the source holds now. From a damaged source it copies the whole changes before the
// damage, and then fails.
func (c *Copier) Run(ctx context.Context) error {
	target, err := c.To.Pin(ctx)
	if target.RolledBack {
		target.Damage = nil // its events are sound, and this copy may bring the rest
	}
	if err = cmp.Or(err, target.Damage); err != nil {
		return fmt.Errorf("in %s, %w", c.To.Name, err)
	}
	c.drops = nil
	c.Head, c.redacted = target.Head, map[artifact.Digest]bool{}
	if c.tip, err = audit.Redactions(ctx, c.From, c.Head.Seq, c.redacted); err != nil {
		return err
	}
	if err := c.checkTarget(ctx); err != nil {
		return err
	}
	// A redaction that happens meanwhile moves the tip on.
	for c.Head != c.tip.Head {
		if err := c.copyThrough(ctx, c.tip.Head); err != nil {
			return err
		}
	}
	return c.tip.Damage
}

func (c *Copier) checkTarget(ctx context.Context) error {
	shared := min(c.Head.Seq, c.tip.Head.Seq)
	for _, seq := range []uint64{min(1, shared), shared} {
		source, err := audit.HeadAt(ctx, c.From, seq)
		if err != nil {
			return err
		}
		target, err := audit.HeadAt(ctx, c.To, seq)
		switch {
		case err != nil:
			return fmt.Errorf("in %s, %w", c.To.Name, err)
		case source != target && seq == 1:
			return rules.Refuse("diverged", "%s is another ledger, so nothing was copied; copy to a new or empty place", c.To.Name)
		case source != target:
			return rules.Refuse("diverged", "%s has diverged: its event %d is not that of %s, so nothing was copied; copy to a new or empty place", c.To.Name, seq, c.From.Name)
		}
	}
	if c.Head.Seq > shared {
		return cmp.Or(c.tip.Damage, rules.Refuse("diverged", "%s has diverged: it has %d events and %s has only %d, so nothing was copied; if the source lost events, use record repair", c.To.Name, c.Head.Seq, c.From.Name, shared))
	}
	if c.Moving || c.Head.Seq == 0 || c.Head == c.tip.Head {
		return nil
	}
	return c.checkUnsealed(ctx)
}

// checkUnsealed keeps a backup from waking the place that a ledger has left, where late workers would
// find their tokens honoured a second time.
func (c *Copier) checkUnsealed(ctx context.Context) error {
	for line, err := range replay.Lines(ctx, c.To, c.Head.Seq, c.Head.Seq, replay.Links) {
		if err != nil {
			return fmt.Errorf("in %s, %w", c.To.Name, err)
		}
		if isSeal(line.Text) {
			return rules.Refuse("sealed", "%s was sealed by a move, and this copy would make it take writes again; back up to another place, or move back with --move", c.To.Name)
		}
	}
	return nil
}

func (c *Copier) copyThrough(ctx context.Context, through chain.Head) error {
	var b, whole batch
	for line, err := range audit.Linked(ctx, c.From, c.Head, through, replay.Bodies) {
		if err == nil && errors.Is(line.Unreadable, chain.ErrNewer) {
			err = fmt.Errorf("event %d: %w", line.Seq, line.Unreadable)
		}
		if err != nil {
			return cmp.Or(c.store(ctx, whole), err)
		}
		if b.add(line); line.More {
			continue
		}
		if whole = b; len(b.lines) >= batchLineBytes || b.size >= batchObjectBytes || len(b.objects) >= batchObjects {
			if err := c.store(ctx, whole); err != nil {
				return err
			}
			b, whole = batch{}, batch{}
		}
	}
	return c.store(ctx, b)
}

func (b *batch) add(line *replay.Line) {
	b.lines, b.head = append(b.lines, line.Text...), line.Head
	for _, object := range custody.Objects(line.Content) {
		b.objects, b.size = append(b.objects, named{object.Digest, line.Seq}), b.size+object.Size
	}
	if redaction, ok := line.Content.(custody.ArtifactRedacted); ok {
		b.erase = append(b.erase, redaction.Digest)
	}
	if upgrade, ok := line.Content.(rules.LedgerUpgraded); ok {
		b.upgraded = upgrade.Format
	}
}

// learnFormat finds the format that the target has before a batch. An empty one has that of its first event.
func (c *Copier) learnFormat(ctx context.Context, needed bool) (err error) {
	switch {
	case c.format != 0 || !needed:
	case c.Head.Seq == 0:
		c.format, err = audit.FormatAt(ctx, c.From, 1)
	default:
		c.format, err = audit.FormatAt(ctx, c.To, c.Head.Seq)
	}
	return err
}

func (c *Copier) store(ctx context.Context, b batch) (err error) {
	if len(b.lines) == 0 {
		return nil
	}
	staged, err := c.stage(ctx, b.objects)
	defer discard(staged)
	if err != nil {
		return err
	}
	if err := c.learnFormat(ctx, len(staged) > 0); err != nil {
		return err
	}
	turn, err := c.To.Begin(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, turn.End()) }()
	if turn.Head() != c.Head {
		return rules.Refuse("diverged", "%s was written to during the copy; run the copy again to see whether it has diverged", c.To.Name)
	}
	// Bytes are erased first: once the redaction is stored, no later copy looks at it again.
	if err := c.To.Erase(ctx, b.erase...); err != nil {
		return err
	}
	if err := c.To.Keep(ctx, c.format, staged); err != nil {
		return err
	}
	if err := turn.Append(ctx, b.lines); err != nil {
		return err
	}
	c.Events, c.Head, c.format = c.Events+b.head.Seq-c.Head.Seq, b.head, max(c.format, b.upgraded)
	for _, object := range staged {
		c.Objects, c.Bytes = c.Objects+1, c.Bytes+object.Content().Size
	}
	c.Progress("copying", int64(c.Head.Seq), int64(c.tip.Head.Seq))
	return nil
}

// stage checks an object that is gone against the newest events, which may have redacted or dropped it.
func (c *Copier) stage(ctx context.Context, objects []named) ([]storage.Staged, error) {
	excused := func(o named) bool { return c.redacted[o.digest] || c.drops.DroppedAfter(o.digest, o.seq) }
	var wanted []artifact.Digest
	for _, o := range objects {
		if !excused(o) {
			wanted = append(wanted, o.digest)
		}
	}
	staged, lacking, err := stage(ctx, c.From, c.To, wanted)
	if err == nil && len(lacking) > 0 {
		err = c.readOn(ctx)
	}
	for _, o := range objects {
		if why := lacking[o.digest]; err == nil && why != nil && !excused(o) {
			err = fmt.Errorf("the copy stops at event %d until the source is repaired, or these bytes are redacted: %w", c.Head.Seq, why)
		}
	}
	return staged, err
}

// readOn moves the tip to the source's end.
func (c *Copier) readOn(ctx context.Context) (err error) {
	known := c.tip.Head.Seq
	if c.tip, err = audit.Redactions(ctx, c.From, known, c.redacted); err != nil {
		return err
	}
	if c.drops == nil {
		c.drops, known = audit.Drops{}, c.Head.Seq
	}
	return c.drops.Note(ctx, c.From, known, c.tip.Head.Seq)
}
