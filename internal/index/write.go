package index

import (
	"context"
	"errors"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/go-json-experiment/json"

	"github.com/record/record/internal/state"
)

// While a rebuild goes on, compaction may fall this many folds behind. Each costs every lookup a
// filter check.
const maxUnmerged = 8

// write stores s's changes and their stamp in one batch.
//
// When the disk fails, Pebble's own goroutines retry for ever or expect the process to exit. They
// are stopped in their tracks instead, and the store is abandoned as a crash would leave it.
func write(dir string, s *state.State, stamp Stamp, pace Pace) error {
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
	o := options(vfs.Default, abandon)
	o.EventListener.BackgroundError = abandon

	// The batch is filled here, so that an abandoned goroutine never reads s.
	var batch pebble.Batch
	err := s.Changes(func(key string, value []byte) error {
		if value == nil {
			return batch.Delete([]byte(key), nil)
		}
		return batch.Set([]byte(key), value, nil)
	})
	encoded, stampErr := json.Marshal(stamp)
	if err = errors.Join(err, stampErr, batch.Set([]byte(stampKey), encoded, nil)); err != nil {
		return err
	}
	go func() { finish(apply(dir, o, &batch, pace)) }()
	return <-done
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
	if err == nil && (pace == LastOfMany || db.Metrics().Levels[0].Sublevels > maxUnmerged && pace == OneOfMany) {
		err = settle(db, pace)
	}
	return errors.Join(err, db.Close())
}

// settle does the compactions that are due, which later commands would otherwise wait for.
func settle(db *pebble.DB, pace Pace) error {
	if pace == LastOfMany {
		return db.Compact(context.Background(), []byte{0}, []byte{0xff}, true)
	}
	for db.Metrics().Compact.NumInProgress > 0 {
		time.Sleep(5 * time.Millisecond)
	}
	return nil
}
