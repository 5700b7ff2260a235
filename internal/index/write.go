package index

import (
	"context"
	"errors"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/go-json-experiment/json"

	"github.com/record/record/internal/state"
)

// While a rebuild goes on, this many folds gather before they are merged. Merging each as it comes
// would write the same rows many times over.
const maxUnmerged = 32

// write stores a state's changes and their stamp in one batch.
//
// When the disk fails, Pebble's own goroutines retry for ever or expect the process to exit. They
// are stopped in their tracks instead, and the store is abandoned as a crash would leave it.
func write(dir string, changes state.Journal, stamp Stamp, pace Pace) error {
	done := make(chan error, 1)
	finish := func(err error) {
		select {
		case done <- err:
		default:
		}
	}
	abandon := func(err error) {
		finish(err)
		select {}
	}
	o := options(abandoningFS{vfs.Default, abandon}, abandon)
	o.EventListener.BackgroundError = abandon
	o.DisableAutomaticCompactions = pace != Routine

	batch, err := batchOf(changes, stamp)
	if err != nil {
		return err
	}
	go func() { finish(apply(dir, o, batch, pace)) }()
	return <-done
}

func batchOf(changes state.Journal, stamp Stamp) (*pebble.Batch, error) {
	encoded, err := json.Marshal(stamp)
	batch := new(pebble.Batch)
	err = errors.Join(err, batch.Set([]byte(stampKey), encoded, nil))
	for key, value := range changes.Rows {
		switch {
		case err != nil:
		case value == nil:
			err = batch.Delete(key, nil)
		default:
			err = batch.Set(key, value, nil)
		}
	}
	return batch, err
}

func apply(dir string, o *pebble.Options, batch *pebble.Batch, pace Pace) (err error) {
	defer catch(&err)
	db, err := pebble.Open(dir, o)
	if err != nil {
		return err
	}
	if err = db.Apply(batch, pebble.NoSync); err == nil {
		err = db.Flush()
	}
	if err == nil && (pace == LastOfMany || pace == OneOfMany && db.Metrics().Levels[0].Sublevels > maxUnmerged) {
		err = db.Compact(context.Background(), []byte{0}, []byte{0xff}, true)
	}
	return errors.Join(err, db.Close())
}

// abandoningFS stops Pebble at a folder that cannot be synced, where its own goroutine would panic.
type abandoningFS struct {
	vfs.FS
	abandon func(error)
}

func (fs abandoningFS) OpenDir(name string) (vfs.File, error) {
	dir, err := fs.FS.OpenDir(name)
	if err != nil {
		return nil, err
	}
	return abandoningDir{dir, fs.abandon}, nil
}

type abandoningDir struct {
	vfs.File
	abandon func(error)
}

func (d abandoningDir) Sync() error {
	if err := d.File.Sync(); err != nil {
		d.abandon(err)
	}
	return nil
}
