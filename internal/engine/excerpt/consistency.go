package excerpt

import (
	"context"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/record/record/internal/storage"
)

// Consistency returns the RFC 6962 proof that the tree of a size extends that of an older one.
func (t *Tiles) Consistency(ctx context.Context, log storage.Log, older, size uint64) (tlog.TreeProof, error) {
	if older == 0 {
		return nil, nil
	}
	r := tileReader{log: log, tiles: t}
	return tlog.ProveTree(int64(size), int64(older), tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, err error) {
		for _, index := range indexes {
			level, n := tlog.SplitStoredHashIndex(index)
			hash, err := r.root(ctx, subtree{after: uint64(n) << level, size: 1 << level})
			if err != nil {
				return nil, err
			}
			hashes = append(hashes, hash)
		}
		return hashes, nil
	}))
}
