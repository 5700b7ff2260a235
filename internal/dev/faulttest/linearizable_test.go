package faulttest

import (
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

const lease = 10 * time.Second

type request struct {
	verb  string // claim, renew, partial, failed, accepted or jump
	token string
	jump  time.Duration
}

type reply struct {
	outcome string
	expires time.Duration
}

// needState is all that a client may assume of one need. Times count from the history's start.
type needState struct {
	now, expires time.Duration
	holder       string
	fulfilled    bool
}

// step is the specification. A refused request changes nothing, so a clock that jumps back revives
// a lease unless some event relied on its lapse: a newer claim, or work that was kept as late.
func (s needState) step(r request) (needState, reply) {
	held := s.holder != "" && s.now < s.expires
	mine := held && s.holder == r.token
	switch {
	case r.verb == "jump":
		s.now += r.jump
		return s, reply{}
	case r.verb == "claim" && (held || s.fulfilled):
		return s, reply{outcome: "refused"}
	case r.verb == "claim", r.verb == "renew" && mine:
		s.holder, s.expires = r.token, s.now+lease
		return s, reply{"live", s.expires}
	case !mine:
		if !held && r.verb != "renew" {
			s.holder, s.expires = "", 0
		}
		return s, reply{outcome: "lease-lost"}
	case r.verb != "partial":
		s.holder, s.expires, s.fulfilled = "", 0, r.verb == "accepted"
	}
	return s, reply{outcome: r.verb}
}

var needModel = porcupine.Model{
	Init: func() any { return needState{} },
	Step: func(state, input, output any) (bool, any) {
		next, want := state.(needState).step(input.(request))
		return output == want, next
	},
}

// A history is the calls of several workers on one need, in the order of a logical clock.
type history struct {
	need  string
	start time.Time
	ticks atomic.Int64
	mu    sync.Mutex
	calls []porcupine.Operation
}

func (h *history) call(t *testing.T, l *ledgertest.Ledger, r request) reply {
	called := h.ticks.Add(1)
	var answer reply
	var k ledger.Claim
	var err error
	switch r.verb {
	case "jump":
		l.Clock.Step(r.jump)
	case "claim":
		var grant ledger.Grant
		grant, err = l.Claim(t.Context(), ledger.ClaimRequest{Need: h.need, Token: r.token, Lease: lease})
		k = grant.Claim
	case "renew":
		k, err = l.Renew(t.Context(), ledger.RenewRequest{Token: r.token})
	default:
		req := ledger.SubmitRequest{Need: h.need, Token: r.token, Files: []ledger.File{{Text: rand.Text()}}, Partial: r.verb == "partial"}
		if r.verb == "failed" {
			req.Failed = "no luck"
		}
		var s ledger.Submission
		s, err = l.Submit(t.Context(), req)
		answer.outcome = s.Status
	}
	switch failure, _ := errors.AsType[*ledger.Error](err); {
	case err == nil && k.ID != "":
		answer = reply{k.Status, k.Expires.Sub(h.start)}
	case err != nil && r.verb == "claim" && (failure.Class == ledger.Unavailable || failure.Class == ledger.Refused):
		answer.outcome = "refused"
	case err != nil:
		answer.outcome = failure.Code
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.calls = append(h.calls, porcupine.Operation{Input: r, Output: answer, Call: called, Return: h.ticks.Add(1)})
	return answer
}

// work keeps old tokens and pauses at random, as a worker that was frozen and woke up would.
func (h *history) work(t *testing.T, l *ledgertest.Ledger, chance *mathrand.Rand) {
	var tokens []string
	for i := range 14 {
		if chance.IntN(5) == 0 {
			time.Sleep(time.Duration(chance.IntN(3000)) * time.Microsecond)
		}
		verb := []string{"claim", "claim", "jump", "jump", "renew", "renew", "partial", "failed", "accepted"}[chance.IntN(8+i/10)]
		switch {
		case verb == "jump":
			h.call(t, l, request{verb: verb, jump: time.Duration(chance.IntN(25)-11) * time.Second})
		case verb == "claim" || len(tokens) == 0:
			if token := rand.Text(); h.call(t, l, request{verb: "claim", token: token}).outcome == "live" {
				tokens = append(tokens, token)
			}
		default:
			h.call(t, l, request{verb: verb, token: tokens[max(len(tokens)-1-chance.IntN(4)/3, 0)]})
		}
	}
}

func TestClaimsRenewalsAndSubmitsAreLinearizable(t *testing.T) {
	l := ledgertest.New(t)
	// Handles share only the files, as processes do. Two workers on each also commit in groups.
	handles := []*ledgertest.Ledger{l, l.Another(), l.Another()}
	outcomes, calls, histories := map[string]int{}, 0, scale(15, 500)
	for round := range histories {
		n, err := l.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: fmt.Sprint(round), Attempts: 100})
		ledgertest.Check(t, err)
		h := &history{need: n.ID, start: l.Clock.Now()}
		var workers sync.WaitGroup
		for i := range 2 * len(handles) {
			workers.Go(func() { h.work(t, handles[i/2], mathrand.New(mathrand.NewPCG(uint64(round), uint64(i)))) })
		}
		workers.Wait()
		if !porcupine.CheckOperations(needModel, h.calls) {
			t.Fatalf("no order of these calls obeys the model: %+v", h.calls)
		}
		for _, c := range h.calls {
			outcomes[c.Output.(reply).outcome]++
		}
		calls += len(h.calls)

		// The model must say no: here a second result is accepted after the first.
		if i := slices.IndexFunc(h.calls, func(c porcupine.Operation) bool { return c.Output == reply{outcome: "accepted"} }); i >= 0 {
			if porcupine.CheckOperations(needModel, append(h.calls, h.calls[i])) {
				t.Fatal("the model lets a need be fulfilled twice")
			}
		}
	}
	if outcomes["live"] == 0 || outcomes["refused"] == 0 || outcomes["lease-lost"] == 0 {
		t.Errorf("the histories are too tame: %v", outcomes)
	}
	l.WantSound()
	t.Logf("%d histories, %d calls: %v", histories, calls, outcomes)
}
