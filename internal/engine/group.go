package engine

import (
	"runtime"
	"time"
)

// A writer that has not come back within this time of the one before it is busy with something else.
const longestGap = 100 * time.Microsecond

// A group is the writes that share a turn. It takes in the writers whom the last group answered as they come
// back, while the first are being judged. Otherwise they would split into groups that take turns, and pay
// for twice the fsyncs.
type group struct {
	writes []*pending

	queue    *queue
	allBack  int64         // the queue's arrivals once those writers are all there
	patience time.Duration // what is left of the time that the last group took to store
	complete bool
}

// grow waits for more writes, and reports whether any came. The times are too short for a timer.
func (g *group) grow() bool {
	var start time.Time
	for had := len(g.writes); !g.complete; runtime.Gosched() {
		g.complete = g.queue.takeInto(&g.writes) >= g.allBack
		if len(g.writes) > had {
			if !start.IsZero() {
				g.patience -= time.Since(start)
			}
			return true
		}
		if start.IsZero() {
			start = time.Now()
		}
		g.complete = g.complete || time.Since(start) > min(longestGap, g.patience)
	}
	return false
}
