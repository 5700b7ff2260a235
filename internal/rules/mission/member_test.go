package mission_test

import (
	"testing"

	"github.com/record/record/ledger"
)

func (f fixture) follow(g ledger.Grant, subject string, after ...string) ledger.Need {
	f.t.Helper()
	n, err := f.PostNeed(f.t.Context(), ledger.PostNeedRequest{Kind: "plot", Subject: subject, After: after, Token: g.Token})
	check(f.t, err)
	return n
}

func TestAForkUnderAMissionsClaimJoinsIt(t *testing.T) {
	req := request(1)
	req.Attempts = 5
	f := start(t, req)
	g := f.Take("n3")
	draft := f.offer(g, "a draft", func(req *ledger.SubmitRequest) { req.Partial = true })
	fork := ledger.ForkRequest{Artifact: draft, Subjects: []string{"left", "right"}, Token: g.Token}
	lines, err := f.Fork(t.Context(), fork)
	check(t, err)
	for _, n := range lines {
		if n.Mission != "m2" || n.Parent != draft || n.AttemptsLeft != 5 {
			t.Errorf("%+v", n)
		}
		f.wantStatus(f.produce(n.ID, n.Subject), "pending")
	}
	f.offer(g, "the end")
	_, err = f.Fork(t.Context(), fork)
	wantCode(t, err, "lease-lost")
	f.wantReport("running", 0, 0, 0, 3)
	f.WantSound()
}

func TestNeedsThatWaitForARejectedResultAreWithdrawn(t *testing.T) {
	for name, reject := range map[string]func(fixture, ledger.Grant){
		"by a built-in": func(f fixture, g ledger.Grant) { f.judge(f.offer(g, "")) },
		"by an actor":   func(f fixture, g ledger.Grant) { f.vote("bo", f.offer(g, "wrong"), false) },
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, request(2, output, actor("bo")))
			g, other := f.Take("n3"), f.Take("n4")
			invented, sound := f.follow(g, "invented", "n3"), f.follow(g, "sound", "n3")
			further, free, others := f.follow(g, "further", invented.ID), f.follow(g, "free"), f.follow(other, "another's", "n3")
			reject(f, g)
			for _, n := range []ledger.Need{invented, sound, further} {
				f.wantStatus(n.ID, "stopped")
			}

			g = f.Take("n3")
			again := f.follow(g, "sound", "n3")
			f.vote("bo", f.offer(g, "right"), true)
			f.vote("bo", f.offer(other, "right"), true)
			for _, n := range []ledger.Need{again, free, others} {
				f.vote("bo", f.produce(n.ID, "a plot"), true)
			}
			f.wantReport("fulfilled", 5, 1, 0, 0)
			f.WantSound()
		})
	}
}
