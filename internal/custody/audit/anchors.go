package audit

import (
	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/replay"
)

// Origin returns the name under which checkpoints know the ledger that starts with a line.
func Origin(first []byte) string {
	if id := replay.LedgerID(first); id != "" {
		return "record/" + id
	}
	return ""
}

const unanchored = "a cut tail or a full rewrite, which only a checkpoint or a head kept elsewhere can show"

// An anchorCheck holds the chain against what was noted of it elsewhere.
type anchorCheck struct {
	*Result
	head       chain.Hash
	checkpoint chain.Checkpoint

	origin string
	headAt uint64
	tree   chain.Tree
}

func (c *anchorCheck) see(line *replay.Line, s standing) {
	if s != sound {
		return
	}
	if line.Hash == c.head {
		c.headAt = line.Seq
	}
	if line.Seq == 1 {
		c.origin = Origin(line.Text)
	}
	if line.Seq <= c.checkpoint.Size {
		c.tree.Add(line.Hash)
	}
}

func (c *anchorCheck) finish() {
	if c.head != (chain.Hash{}) {
		c.checkHead()
	}
	if c.checkpoint.Size > 0 {
		c.checkCheckpoint()
	}
	switch {
	case c.head == (chain.Hash{}) && c.checkpoint.Size == 0:
		c.unchecked(unanchored)
	case c.Anchored > 0 && c.Anchored < c.Head.Seq:
		c.unchecked("a cut tail or a rewrite after event %d, where the anchor ends", c.Anchored)
	}
}

func (c *anchorCheck) checkHead() {
	if c.headAt == 0 {
		c.fault("head-missing", 0, "no sound event has the noted hash %s: the tail was cut off, the chain was changed or rewritten, or the hash is of another ledger", c.head)
		return
	}
	c.Anchored = c.headAt
	c.checked("that the chain holds the noted head, as event %d", c.headAt)
}

func (c *anchorCheck) checkCheckpoint() {
	switch want := c.checkpoint; {
	case c.origin != "" && c.origin != want.Origin:
		c.fault("other-ledger", 0, "the checkpoint is of the ledger %.80q, and this is %q", want.Origin, c.origin)
	case c.Events < want.Size:
		c.fault("cut-tail", c.Events+1, "the tail is cut off: the chain ends at event %d, but the checkpoint covers %d events", c.Events, want.Size)
	case c.tree.Size() < want.Size:
		c.unchecked("the checkpoint, since events that it covers are damaged")
	case c.tree.Root() != want.Root:
		c.fault("rewritten", 0, "the first %d events are not those that the checkpoint covers: the chain was rewritten", want.Size)
	default:
		c.Anchored = max(c.Anchored, want.Size)
		c.checked("that the chain extends the checkpoint, which covers %s", span(1, want.Size))
	}
}
