package server

import (
	"bytes"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/record/record/ledger"
)

func TestUnsentRepliesStayWithinTheirRoom(t *testing.T) {
	const size, room = 10 * spoolBlock, 25 * spoolBlock
	text, now := make([]byte, size), time.Now()
	_, _ = rand.NewChaCha8([32]byte{}).Read(text)
	u := newUnsent(room)
	u.now = func() time.Time { return now }
	// stall makes a reply whose client takes one block, and no more.
	stall := func(owed bool) (*spool, error) {
		s := &spool{unsent: u, owed: owed}
		_, err := s.Write(text)
		if now = now.Add(time.Millisecond); err != nil {
			s.reset()
		} else {
			u.take(s)
		}
		if u.used > room+size {
			t.Fatalf("%d bytes are unsent, with room for %d", u.used, room)
		}
		return s, err
	}
	first, err := stall(false)
	for tries := 0; err == nil && tries < 10; tries++ {
		_, err = stall(false)
	}
	if ledger.Code(err) != "overloaded" {
		t.Fatalf("a read among clients that were reading just now got %v", err)
	}
	for range 10 {
		if _, err := stall(true); err != nil {
			t.Fatalf("the answer to a write was refused: %v", err)
		}
	}

	now = now.Add(stalledAfter)
	long, got := bytes.Repeat(text, 6), httptest.NewRecorder()
	s := &spool{ResponseWriter: got, unsent: u}
	if _, err := s.Write(long); err != nil {
		t.Fatalf("stalled clients kept out a reply that is larger than the room: %v", err)
	}
	if s.send(); !bytes.Equal(got.Body.Bytes(), long) {
		t.Error("the reply changed on its way")
	}
	if s.reset(); u.used != 0 || len(u.replies) != 0 || u.outsized != nil {
		t.Errorf("%d bytes of %d replies are left", u.used, len(u.replies))
	}

	defer func() {
		if recover() != http.ErrAbortHandler { //nolint:errorlint // a panic's value is not wrapped
			t.Error("a reply that was dropped did not break its connection")
		}
	}()
	first.ResponseWriter = httptest.NewRecorder()
	first.send()
}
