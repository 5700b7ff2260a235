// Package folder keeps a ledger as plain files: the chain in segments, and the objects in packs or under their digests.
package folder

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/storage/filelock"
)

const (
	lockFile        = "lock"
	readersPatience = 2 * time.Second
)

// Options are the settings of a [Log]. Each may be left zero.
type Options struct {
	LockWait time.Duration        // how long to wait for the turn
	Now      func() time.Time     // the clock
	Notify   func(message string) // told when a torn change is set aside
}

// A Log is a [storage.Log] in a folder: the segments under chain/, a lock, a mark of how far they are
// durable, and under torn/ whatever was set aside.
type Log struct {
	dir          string
	options      Options
	segmentLimit int64
	objects      *Objects
	known        atomic.Pointer[knownMark]
	streak       streak
}

// NewLog returns the log in dir, whose folder chain/ must exist.
func NewLog(dir string, options Options) *Log {
	options.LockWait = cmp.Or(options.LockWait, storage.DefaultLockWait)
	if options.Now == nil {
		options.Now = time.Now
	}
	if options.Notify == nil {
		options.Notify = func(string) {}
	}
	objects := NewObjects(filepath.Join(dir, ObjectsDir))
	objects.packs.LockWait = options.LockWait
	return &Log{dir: dir, options: options, segmentLimit: segmentLimit, objects: objects, streak: streak{atOnce: atOnce, longestHold: longestHold}}
}

func (l *Log) lock(ctx context.Context) (func() error, error) {
	l.streak.stop()
	return filelock.Acquire(ctx, filepath.Join(l.dir, lockFile), l.options.LockWait)
}

// Pin implements [storage.Log]. It creates no file, so it works on read-only media, and it takes the lock
// only to tell a write in progress from a fault.
func (l *Log) Pin(ctx context.Context) (storage.Tip, error) {
	tip, err := l.pin(ctx)
	tip.Now = l.options.Now()
	return tip, err
}

func (l *Log) pin(ctx context.Context) (storage.Tip, error) {
	s, err := l.survey()
	if err == nil && s.settled() && !s.stale {
		return s.tip(), nil
	}
	if _, statErr := os.Stat(filepath.Join(l.dir, lockFile)); statErr != nil {
		return s.tip(), err
	}
	if err == nil && s.settled() {
		l.renewMark(ctx, s.mark)
		return s.tip(), nil
	}
	// A writer that holds the lock for long has brought the mark up to every acknowledged event, so
	// a reader can go by that.
	wait := l.options.LockWait
	if err == nil && s.vouched && s.damage == nil {
		wait = min(wait, readersPatience)
	}
	unlock, err := filelock.AcquireToRead(ctx, filepath.Join(l.dir, lockFile), wait)
	if errors.Is(err, filelock.ErrTimeout) {
		if again, surveyErr := l.survey(); surveyErr == nil && again.vouched && again.damage == nil {
			return storage.Tip{Head: again.mark.head, Acknowledged: again.mark.head}, nil
		}
		if wait < l.options.LockWait {
			unlock, err = filelock.AcquireToRead(ctx, filepath.Join(l.dir, lockFile), l.options.LockWait)
		}
	}
	if err != nil {
		return storage.Tip{}, err
	}
	if s, err = l.survey(); err == nil && s.damage == nil {
		if err = l.adopt(s); durable.IsReadOnly(err) {
			err = nil
		}
	}
	return s.tip(), errors.Join(err, unlock())
}

// renewMark writes the mark again once files that were copied or touched have been found in order,
// so that the next process need not read them all. It does not wait for a writer, who does the same.
func (l *Log) renewMark(ctx context.Context, checked position) {
	unlock, err := filelock.Acquire(ctx, filepath.Join(l.dir, lockFile), time.Millisecond)
	if err != nil {
		return
	}
	if mark, _ := l.readMark(); mark == checked && mark.head.Seq > 0 {
		l.rewriteMark(mark)
	}
	_ = unlock()
}

// adopt makes durable the whole changes that a writer left past the mark when it died.
func (l *Log) adopt(s survey) error {
	if !s.stale {
		return nil
	}
	segments, err := l.segments()
	if err != nil {
		return err
	}
	for _, seg := range segments {
		if seg < s.mark.segment || seg > s.sound.segment {
			continue
		}
		f, err := os.OpenFile(l.path(seg), os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		if err := errors.Join(durable.Sync(f), f.Close()); err != nil {
			return err
		}
	}
	if err := durable.SyncDir(filepath.Join(l.dir, segmentDir)); err != nil {
		return err
	}
	if s.marked {
		l.rewriteMark(s.sound)
	} else {
		l.createMark(s.sound)
	}
	return nil
}

// Read implements [storage.Log].
func (l *Log) Read(ctx context.Context, from, through uint64) iter.Seq2[storage.Block, error] {
	return func(yield func(storage.Block, error) bool) {
		if from > through {
			return
		}
		segments, err := l.segments()
		for i := 0; err == nil && i < len(segments); i++ {
			if i+1 < len(segments) && uint64(segments[i+1]) <= from {
				continue
			}
			var done bool
			if done, err = l.readSegment(ctx, segments[i], from, through, yield); done {
				return
			}
		}
		if err != nil {
			yield(storage.Block{}, err)
		}
	}
}

func (l *Log) readSegment(ctx context.Context, seg segment, from, through uint64, yield func(storage.Block, error) bool) (done bool, err error) {
	f, err := os.Open(l.path(seg))
	if err != nil {
		return false, err
	}
	defer f.Close()
	block := storage.Block{Source: seg.name(), Line: 1, Own: true}
	var offset int64
	if from > max(uint64(seg), 1) {
		if offset, err = seek(f, from); err != nil {
			return false, err
		}
		block.Line += int(from - uint64(seg))
	}
	for run, err := range runs(f, offset) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return false, err
		}
		block.Data, done = cutAfter(run, through)
		lines := bytes.Count(run, []byte("\n"))
		if !yield(block, nil) || done {
			return true, nil
		}
		block.Line += lines
	}
	return false, nil
}

// Rewound implements [storage.Log]. A folder has no standby.
func (l *Log) Rewound(context.Context) bool { return false }
