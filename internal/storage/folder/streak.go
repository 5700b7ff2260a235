package folder

import (
	"os"
	"sync"
	"time"
)

// Taking the lock and opening the files costs as much as a quick disk's fsync. So a handle whose turns follow
// each other at once keeps both between them. Files are still opened only under the lock, which is what NFS
// needs to show the writes of other hosts.
const (
	atOnce        = 500 * time.Microsecond
	turnsInStreak = 4
	longestHold   = 5 * time.Millisecond // after which others get their chance
)

// A hold is the writers' lock, and the files that were opened under it.
type hold struct {
	unlock        func() error
	since         time.Time
	segment, mark *os.File
	expiry        *time.Timer
}

func (h *hold) closeFiles() {
	for _, f := range []*os.File{h.segment, h.mark} {
		if f != nil {
			_ = f.Close() // what counts was synced
		}
	}
	h.segment, h.mark = nil, nil
}

func (h *hold) release() error {
	if h.expiry != nil {
		h.expiry.Stop()
	}
	h.closeFiles()
	return h.unlock()
}

// A streak keeps the hold of a handle between its turns.
type streak struct {
	atOnce, longestHold time.Duration

	mu      sync.Mutex
	turns   int // that each began at once after the one before
	endedAt time.Time
	kept    *hold
	end     position
}

// resume begins a turn, and returns the hold that was kept for it, if any.
func (s *streak) resume() (*hold, position) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.turns++; time.Since(s.endedAt) > s.atOnce {
		s.turns = 1
	}
	h := s.kept
	// The lock does not stop a user who replaces or cuts a file.
	if h == nil || !inPlace(h.segment, s.end.offset) {
		s.release()
		return nil, position{}
	}
	s.kept = nil
	return h, s.end
}

// pause ends a turn.
func (s *streak) pause(h *hold, end position) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endedAt = time.Now()
	left := s.longestHold - s.endedAt.Sub(h.since)
	if s.turns < turnsInStreak || left <= 0 || h.segment == nil {
		return h.release()
	}
	if s.kept, s.end = h, end; h.expiry == nil {
		h.expiry = time.AfterFunc(left, s.stop)
	}
	return nil
}

// stop frees the lock, unless a turn has it.
func (s *streak) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release()
}

func (s *streak) release() {
	if s.kept != nil {
		_ = s.kept.release()
		s.kept = nil
	}
}
