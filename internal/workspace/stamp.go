package workspace

import (
	"context"
	"maps"
	"slices"
	"time"
)

const (
	// clockTick covers the step of the clock that file systems take their times from.
	clockTick = 20 * time.Millisecond
	// coarseTick does so for a file system that keeps whole seconds, or pairs of them.
	coarseTick = 2 * time.Second

	// MaxSnapshot is the most files that a snapshot looks at.
	MaxSnapshot = 200_000
)

// A Stamp changes whenever a file is written, even with the bytes and times that it had.
// The zero Stamp is that of no file.
type Stamp struct {
	Size              int64
	Inode             uint64
	Modified, Changed int64 // Unix nanoseconds
	Executable        bool
}

// StampOf returns the stamp of the regular file at a place, if there is one.
func (w *Workspace) StampOf(place string) (Stamp, error) {
	stamp, err := stampOf(w.FileOf(place))
	if isAbsent(err) {
		err = nil
	}
	return stamp, err
}

// Exists reports whether it is the stamp of a file.
func (s Stamp) Exists() bool { return s != Stamp{} }

func (s Stamp) tick() time.Duration {
	if s.Changed%int64(time.Second) == 0 {
		return coarseTick
	}
	return clockTick
}

// unsettled is for how much longer a write could leave the stamp as it is.
func (s Stamp) unsettled() time.Duration { return time.Until(time.Unix(0, s.Changed).Add(s.tick())) }

// Settle waits until a write to the file would give it another stamp.
func (s Stamp) Settle() { time.Sleep(min(s.tick(), s.unsettled())) }

// Stamps is how some files were at one moment, by place.
type Stamps map[string]Stamp

// Stamps returns the stamps of those places that hold a file.
func (w *Workspace) Stamps(ctx context.Context, places []string) (Stamps, error) {
	found := make([]Stamp, len(places))
	err := inParallel(ctx, len(places), func(_ context.Context, i int) error {
		found[i], _ = w.StampOf(places[i]) // what cannot be looked at is reported by whoever reads it
		return nil
	})
	stamps := make(Stamps, len(places))
	for i, stamp := range found {
		if stamp.Exists() {
			stamps[places[i]] = stamp
		}
	}
	return stamps, err
}

// Snapshot returns the stamps of the workspace's own files, without those that are ignored or installed.
func (w *Workspace) Snapshot(ctx context.Context) (Stamps, error) {
	found, err := (&walk{Workspace: w, ctx: ctx, room: MaxSnapshot, survey: true}).start(".")
	if err != nil {
		return nil, err
	}
	return w.Stamps(ctx, found.Places)
}

// Settle waits until a write to any of the files would give it another stamp.
func (s Stamps) Settle() {
	var wait time.Duration
	for _, stamp := range s {
		wait = max(wait, min(stamp.tick(), stamp.unsettled()))
	}
	time.Sleep(wait)
}

// Differing lists the places of the files that were made, changed or removed between two moments.
func (s Stamps) Differing(later Stamps) []string {
	differing := map[string]bool{}
	for _, side := range []Stamps{s, later} {
		for place := range side {
			if s[place] != later[place] {
				differing[place] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(differing))
}
