package index

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"
)

// Inspect is Open for an audit: it creates and deletes nothing. An index that cannot be used comes
// back empty, with the cause in Discarded.
func Inspect(ctx context.Context, dir string, lockWait time.Duration) (*Index, error) {
	x := newIndex(dir, lockWait)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return x, nil
	}
	open := func() error {
		var stored *snapshot
		if stored, x.Discarded = openSnapshot(dir, upFront); x.Discarded == nil {
			x.adopt(stored)
		}
		return nil
	}
	if _, err := os.Stat(dir + ".lock"); err != nil {
		return x, open()
	}
	return x, x.locked(ctx, open)
}
