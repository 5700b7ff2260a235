package release

import (
	"context"
	"fmt"
	"path"

	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/folder"
)

var segmentSize = 32 << 20

// CopyChain adds the events through one, and returns their tree's root. It follows the links on to
// a later head, so that what is copied is known to lead there.
func (d *Draft) CopyChain(ctx context.Context, log storage.Log, through uint64, head chain.Head, progress func(done, total int64)) (root [32]byte, err error) {
	var tree chain.Tree
	var segment []byte
	first := uint64(1)
	for line, err := range audit.Linked(ctx, log, chain.Head{}, head, replay.Links) {
		if err != nil {
			return root, err
		}
		if line.Seq > through {
			continue
		}
		tree.Add(line.Hash)
		if segment = append(segment, line.Text...); line.Seq < through && (len(segment) < segmentSize || !endsChange(line.Text)) {
			continue
		}
		if err := d.Write(path.Join(folder.ChainDir, fmt.Sprintf("%012d.jsonl", first)), segment); err != nil {
			return root, err
		}
		segment, first = segment[:0], line.Seq+1
		progress(int64(line.Seq), int64(through))
	}
	if tree.Size() != through {
		return root, fmt.Errorf("%w: it ends before event %d", chain.ErrDamaged, through)
	}
	return tree.Root(), nil
}

func endsChange(line []byte) bool {
	event, err := chain.ParseLine(line)
	return err == nil && !event.More
}
