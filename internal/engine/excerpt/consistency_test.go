package excerpt_test

import (
	"testing"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/record/record/chain"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/storage/folder"
)

func TestEveryOlderTreeIsProvedConsistent(t *testing.T) {
	const events = 4*excerpt.TileSize + 9
	log := folder.NewLog(ledgertest.Large(t, events), folder.Options{})
	var tiles excerpt.Tiles
	var tree chain.Tree
	roots := []tlog.Hash{{}}
	for line, err := range replay.Lines(t.Context(), log, 1, events, replay.Links) {
		ledgertest.Check(t, err)
		tiles.Add(line.Hash)
		tree.Add(line.Hash)
		roots = append(roots, tree.Root())
	}
	sizes := []uint64{1, 2, 3, 255, 256, 257, 511, 512, 700, 1024, 1025, events}
	for i, older := range sizes {
		for _, size := range sizes[i:] {
			proof, err := tiles.Consistency(t.Context(), log, older, size)
			if err != nil || tlog.CheckTree(proof, int64(size), roots[size], int64(older), roots[older]) != nil {
				t.Errorf("from %d to %d: %v, %v", older, size, proof, err)
			}
		}
	}
}
