package index

import (
	"bytes"
	"context"
	"errors"
	"runtime"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/record/record/internal/rules/state"
)

const (
	// While a rebuild goes on, its steps gather unmerged, since each merge writes all rows again. But a
	// lookup asks every step, and each asking costs as much as merging this many bytes.
	bytesPerProbe = 64
	maxUnmerged   = 256

	// The merges of a step this large keep the tables apart, and run side by side.
	largeStep = 4 << 20
)

// write stores a state's changes and their stamp at once.
//
// When the disk fails, Pebble's own goroutines retry for ever or expect the process to exit. They
// are stopped in their tracks instead, and the store is abandoned as a crash would leave it.
func write(dir string, s step, pace Pace) error {
	done := make(chan error, 1)
	finish := func(err error) {
		select {
		case done <- err:
		default:
		}
	}
	abandon := func(err error) {
		finish(err)
		// Pebble has no way to give up. If this returned, a failed flush would be tried again at once and
		// for ever, and what follows Fatalf would run. A panic on Pebble's goroutine ends the process.
		// runtime.Goexit runs its deferred unlocks, though it may have let go of that mutex for the I/O
		// that failed. So the goroutine is parked, at the cost of this one store's memory and files.
		select {}
	}
	fs := &stoppableFS{FS: vfs.Default, abandon: abandon}
	defer fs.stop()
	o := options(fs, abandon)
	o.EventListener.BackgroundError = abandon
	o.DisableAutomaticCompactions = pace != Routine

	if pace != Routine || s.rows.Size() >= largeStep {
		o.Experimental.SpanPolicyFunc = endOfTable
		o.CompactionConcurrencyRange = func() (int, int) { return runtime.GOMAXPROCS(0), runtime.GOMAXPROCS(0) }
	}
	o.EnsureDefaults()
	go func() { finish(apply(dir, o, s, pace)) }()
	return <-done
}

func endOfTable(key []byte) (pebble.SpanPolicy, []byte, error) {
	table, _, _ := bytes.Cut(key, []byte(":"))
	return pebble.SpanPolicy{}, []byte(state.Key(string(table) + ":").Past()), nil
}

func (s step) wantsMerge(db *pebble.DB, pace Pace) bool {
	if pace != OneOfMany {
		return pace == LastOfMany
	}
	m := db.Metrics()
	unmerged := uint64(m.ReadAmp())
	// Had each of them met as many lookups as this one, they would have cost that many probes.
	probes := s.lookups * unmerged * unmerged / 2
	return unmerged > maxUnmerged || (unmerged > 2 && probes*bytesPerProbe > m.Table.Local.LiveSize)
}

func apply(dir string, o *pebble.Options, s step, pace Pace) (err error) {
	defer catch(&err)
	db, err := pebble.Open(dir, o)
	if err != nil {
		return err
	}
	if err = ingest(db, dir, o, s); err == nil && s.wantsMerge(db, pace) {
		err = db.Compact(context.Background(), []byte{0}, []byte{0xff}, true)
	}
	return errors.Join(err, db.Close())
}
