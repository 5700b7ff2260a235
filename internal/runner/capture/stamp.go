package capture

import (
	"os"
	"time"
)

// clockTick covers the step of the clock that file systems take their times from.
const clockTick = 20 * time.Millisecond

// A stamp changes whenever a file is written, even with the bytes and times that it had.
type stamp struct {
	size              int64
	modified, changed int64 // Unix nanoseconds
}

func stampOf(path string) (stamp, error) {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}, err
	}
	changed, err := changeTime(path)
	return stamp{info.Size(), info.ModTime().UnixNano(), changed}, err
}

// stamps is how some files were at one moment.
type stamps map[string]stamp

func (s stamps) add(paths []string) (err error) {
	for _, path := range paths {
		if s[path], err = stampOf(path); err != nil {
			return err
		}
	}
	return nil
}

// settle waits until a write to any of the files would give it another stamp.
func (s stamps) settle() {
	var wait time.Duration
	for _, stamp := range s {
		tick := clockTick
		if stamp.changed%int64(time.Second) == 0 { // a file system that keeps whole seconds, or pairs of them
			tick = 2 * time.Second
		}
		wait = max(wait, min(tick, time.Until(time.Unix(0, stamp.changed).Add(tick))))
	}
	time.Sleep(wait)
}

// untouched reports whether a file is still as it was.
func (s stamps) untouched(path string) bool {
	before, existed := s[path]
	now, err := stampOf(path)
	return existed && err == nil && now == before
}
