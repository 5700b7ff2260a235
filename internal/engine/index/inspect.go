package index

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"
)

// Inspect is Open for an audit: it creates and deletes nothing. An index that no command would use
// comes back empty, with the cause in Discarded.
func Inspect(ctx context.Context, dir string, lockWait time.Duration) (*Index, error) {
	x := newIndex(dir, lockWait)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return x, nil
	}
	open := func() error {
		stored, err := openSnapshot(dir, upFront)
		if err != nil {
			// A command uses a store with a damaged file until it comes to read that file.
			stored, err = openSnapshot(dir, onDemand)
		}
		if x.Discarded = err; err == nil {
			x.adopt(stored)
		}
		return nil
	}
	if _, err := os.Stat(dir + ".lock"); err != nil {
		return x, open()
	}
	return x, x.lockedToOpen(ctx, open)
}
