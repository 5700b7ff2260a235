package server

import (
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

// slots bounds what all keys hold at once. The last few go only to keys that hold none, so one key cannot
// take them all.
type slots struct {
	most, spare int

	mu    sync.Mutex
	taken int
	byKey map[string]int
}

func newSlots(most, spare int) *slots {
	return &slots{most: most, spare: spare, byKey: map[string]int{}}
}

func (s *slots) take(key string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if free := s.most - s.taken; free == 0 || free <= s.spare && s.byKey[key] > 0 {
		return false
	}
	s.taken++
	s.byKey[key]++
	return true
}

func (s *slots) free(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.taken--
	if s.byKey[key]--; s.byKey[key] == 0 {
		delete(s.byKey, key)
	}
}

func (s *slots) inUse() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return int64(s.taken)
}

// rates has a bucket for each key that was used, which holds one second's requests.
type rates struct{ buckets sync.Map }

func (r *rates) allow(key ledger.Key) bool {
	bucket, ok := r.buckets.Load(key.ID)
	if !ok {
		bucket, _ = r.buckets.LoadOrStore(key.ID, rate.NewLimiter(rate.Limit(key.Rate), key.Rate))
	}
	return bucket.(*rate.Limiter).Allow()
}

// admit counts a request against its key's limits. If it returns nil, the caller frees the request's slot.
func (s *server) admit(key ledger.Key) error {
	if !s.rates.allow(key) {
		return apierr.New(ledger.Failed, "rate-limited", "the key %s of %s may make %d requests a second, and this one was not run; slow down, or ask an admin for a key with a higher --rate", key.ID, key.Actor, key.Rate)
	}
	if !s.requests.take(key.ID) {
		return apierr.New(ledger.Failed, "overloaded", "the server has as many requests open as it allows this key; try again, or raise its --max-connections")
	}
	return nil
}

// dropBody keeps a refused request from holding its connection. net/http would wait for the rest of its body.
func dropBody(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength != 0 {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(time.Second))
	}
}
