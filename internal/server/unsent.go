package server

import (
	"sync"
	"time"

	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

// A client that has taken nothing for this long loses its reply if another needs the room.
const stalledAfter = 2 * time.Second

// unsent bounds the memory of the replies that clients have yet to take.
type unsent struct {
	room int
	now  func() time.Time

	mu      sync.Mutex
	used    int
	replies map[*spool]bool
	// outsized is the one reply that does not count, so that a list of any length can be had.
	outsized *spool
}

func newUnsent(room int) *unsent {
	return &unsent{room: room, now: time.Now, replies: map[*spool]bool{}}
}

func (u *unsent) add(s *spool, block []byte) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	for u.outsized != s && u.counted()+len(block) > u.room {
		slowest := u.slowest()
		switch {
		case slowest != nil && u.now().Sub(slowest.taken) >= stalledAfter:
			u.free(slowest)
		case u.outsized == nil:
			u.outsized = s
		case !s.owed:
			return apierr.New(ledger.Failed, "overloaded", "the server has no room for a large reply until other clients have taken theirs; try again, or ask for less at a time")
		case slowest != nil:
			u.free(slowest)
		default:
			u.keep(s, block) // the replies that fill the room are still being made, and can be dropped once they are
			return nil
		}
	}
	u.keep(s, block)
	return nil
}

func (u *unsent) keep(s *spool, block []byte) {
	s.blocks, s.size, u.used, u.replies[s] = append(s.blocks, block), s.size+len(block), u.used+len(block), true
}

func (u *unsent) counted() int {
	if u.outsized == nil {
		return u.used
	}
	return u.used - u.outsized.size
}

// slowest returns the complete reply whose client has gone longest without taking any of it.
func (u *unsent) slowest() (slowest *spool) {
	for s := range u.replies {
		if !s.taken.IsZero() && (slowest == nil || s.taken.Before(slowest.taken)) {
			slowest = s
		}
	}
	return slowest
}

// take returns a reply's next block, or nil if the reply was dropped.
func (u *unsent) take(s *spool) (block []byte) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(s.blocks) > 0 {
		block, s.blocks[0] = s.blocks[0], nil
		s.blocks, s.size, u.used, s.taken = s.blocks[1:], s.size-len(block), u.used-len(block), u.now()
	}
	return block
}

func (u *unsent) drop(s *spool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.free(s)
}

func (u *unsent) free(s *spool) {
	u.used -= s.size
	s.blocks, s.size = nil, 0
	delete(u.replies, s)
	if u.outsized == s {
		u.outsized = nil
	}
}
