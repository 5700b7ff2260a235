package postgres_test

import (
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/pgtest"
	"github.com/record/record/ledger"
)

func TestTurns(t *testing.T) {
	server := pgtest.Start(t)
	confirmations := func(url string) string { return server.Query("SELECT confirmations FROM " + schemaOf(url) + ".turn") }

	t.Run("a write is two round trips, also after another host's", func(t *testing.T) {
		url, r := server.URL(), newRelay(t, server)
		h, other := newHost(t, r.url(server, url)), newHost(t, url)
		other.post("words")
		before := r.roundTrips.Load()
		grant, err := h.Claim(t.Context(), ledger.ClaimRequest{})
		check(t, err)
		_, err = h.Submit(t.Context(), ledgertest.Result(grant, strings.Repeat("x", 1024)))
		if check(t, err); r.roundTrips.Load()-before != 4 {
			t.Errorf("a claim and a submit took %d round trips", r.roundTrips.Load()-before)
		}
	})

	t.Run("leases go by the database's clock", func(t *testing.T) {
		url := server.URL()
		h := newHost(t, url)
		fast := newHost(t, url, func(o *ledger.Options) { o.Now = func() time.Time { return time.Now().Add(240 * time.Hour) } })
		need := h.post("words")
		grant, err := h.Claim(t.Context(), ledger.ClaimRequest{Need: need, Lease: time.Hour})
		check(t, err)
		_, err = fast.Claim(t.Context(), ledger.ClaimRequest{Need: need})
		wantCode(t, err, "claimed")
		if server.Query("SELECT '"+grant.Expires.Format(time.RFC3339)+"' BETWEEN now() + '50 min' AND now() + '1 hour'") != "t" {
			t.Errorf("the lease runs until %s", grant.Expires)
		}
	})

	for name, what := range map[string]mishap{"request": loseRequest, "reply": loseReply} {
		t.Run("a lost "+name+" is settled by a write, and stored once", func(t *testing.T) {
			url, r := server.URL(), newRelay(t, server)
			h := newHost(t, r.url(server, url))
			r.next.Store(int32(what))
			_, err := h.Add(t.Context(), ledger.AddRequest{Subject: "words", Files: []ledger.File{{Text: "small"}, {Text: strings.Repeat("large", 1<<15)}}})
			if check(t, err); confirmations(url) != "1" {
				t.Errorf("%s writes settled it, want 1", confirmations(url))
			}
			h.wantEvents(5)
		})
	}

	t.Run("a commit that cannot be settled says so, and its retry writes no event", func(t *testing.T) {
		url, r := server.URL(), newRelay(t, server)
		direct := newHost(t, url)
		h := newHost(t, r.url(server, url)+"&stall_timeout=2s", waiting(time.Millisecond))
		request := ledger.PostNeedRequest{Kind: "count", Subject: "words"}
		h.post("first")
		r.next.Store(int32(loseReplyAndServer))
		_, err := h.Once("r1").PostNeed(t.Context(), request)
		wantCode(t, err, "outcome-unknown")
		n, err := direct.Once("r1").PostNeed(t.Context(), request)
		if check(t, err); n.ID != "n3" || confirmations(url) != "1" {
			t.Errorf("the retry got %s, confirmed by %s writes", n.ID, confirmations(url))
		}
		direct.wantEvents(3)
	})

	t.Run("a writer that stalls loses the turn, and cannot write late", func(t *testing.T) {
		url := server.URL()
		h := newHost(t, url)
		turn, err := openDB(t, url+"&stall_timeout=300ms").Begin(t.Context())
		check(t, err)
		h.post("words")
		if err := turn.Append(t.Context(), line(t, turn.Head(), "need.posted", "{}")); err == nil || !strings.Contains(err.Error(), "another writer") {
			t.Errorf("the late append gave %v", err)
		}
		check(t, turn.End())
		h.wantEvents(2)
	})

	t.Run("a writer that vanishes halfway through its commit is passed, and plans again", func(t *testing.T) {
		url, r := server.URL(), newRelay(t, server)
		other, h := newHost(t, url), newHost(t, r.url(server, url)+"&stall_timeout=1s")
		r.next.Store(int32(stallHalfway))
		stalled := h.postLater("words")
		<-r.happened
		other.post("lines")
		check(t, <-stalled)
		h.wantEvents(3)
	})

	t.Run("a wait that runs out names the holder", func(t *testing.T) {
		url := server.URL()
		h := newHost(t, url, waiting(50*time.Millisecond))
		turn, err := openDB(t, url+"&stall_timeout=1h").Begin(t.Context())
		check(t, err)
		_, err = h.tryPost("words")
		if wantCode(t, err, "lock-timeout"); !strings.Contains(err.Error(), "for keeper at 127.0.0.1") {
			t.Errorf("the message is %q", err)
		}
		checks, err := h.Doctor(t.Context(), ledger.DoctorOptions{Quick: true})
		if check(t, err); checks[0].Name != "turn" || checks[0].Status != ledger.Faulty {
			t.Errorf("the doctor says %+v", checks)
		}
		h.wantEvents(1)
		check(t, turn.End())
		h.post("words")
	})

	t.Run("a turn appends only whole changes that follow its head", func(t *testing.T) {
		turn, err := openDB(t, server.URL()).Begin(t.Context())
		check(t, err)
		defer turn.End() //nolint:errcheck // it cannot fail
		first := line(t, turn.Head(), "note", "{}")
		check(t, turn.Append(t.Context(), first))
		second := line(t, turn.Head(), "note", "{}")
		for _, lines := range [][]byte{nil, first, second[:len(second)-1]} {
			if turn.Append(t.Context(), lines) == nil {
				t.Errorf("it took %q", lines)
			}
		}
		check(t, turn.Append(t.Context(), second))
	})
}
