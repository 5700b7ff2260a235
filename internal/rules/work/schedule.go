package work

import (
	"time"

	"github.com/record/record/internal/rules"
)

// Delayed is the refusal of a claim that comes before its need's start.
const Delayed = "delayed"

// MaxBackoff bounds the rest after a failed attempt.
const MaxBackoff = 366 * 24 * time.Hour

// A Schedule says when a need may be tried.
type Schedule struct {
	Start   rules.Time `json:"start,omitzero" since:"2"` // no claim is granted before it
	Backoff *Backoff   `json:"backoff,omitzero" since:"2"`
}

// A Backoff is the rest after a failed attempt, in milliseconds. It doubles from First to Longest.
type Backoff struct {
	First   int64 `json:"first_ms"`
	Longest int64 `json:"longest_ms"`
}

var defaultBackoff = Backoff{First: 2_000, Longest: 60_000}

func (s Schedule) check() error {
	if b := s.Backoff; b != nil && (b.First < 1 || b.Longest < b.First || b.Longest > MaxBackoff.Milliseconds()) {
		return rules.Invalid("a back-off must go from a shorter time to a longer one, both from 1 ms to 366 days")
	}
	return nil
}

func (s Schedule) backoff() Backoff {
	if s.Backoff == nil {
		return defaultBackoff
	}
	return *s.Backoff
}

// after gives the rest that follows a number of failed attempts.
func (b Backoff) after(failures int) rules.Time {
	rest := b.First
	for ; failures > 1 && rest < b.Longest; failures-- {
		rest *= 2
	}
	return rules.Time(min(rest, b.Longest))
}

// BackingOff reports whether a claim that names no need should pass over n. A back-off that a
// clock's step has stretched past the longest one is over.
func (n Need) BackingOff(now rules.Time) bool {
	return now < n.NotBefore && n.NotBefore <= now+rules.Time(n.backoff().Longest)
}

// RestsUntil returns the end of n's delay or back-off, or zero if neither lasts.
func (n Need) RestsUntil(now rules.Time) rules.Time {
	switch {
	case now < n.Start:
		return n.Start
	case n.BackingOff(now):
		return n.NotBefore
	}
	return 0
}

// due is when n joins the queue, and what its age counts from. A back-off of its own can be long, and
// many needs can share it, so the need then joins anew, where no claim has to step over it.
func (n *Need) due() rules.Time {
	if n.Backoff != nil {
		return max(n.Posted, n.Start, n.NotBefore)
	}
	return max(n.Posted, n.Start)
}
