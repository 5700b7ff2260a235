package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/ledger"
)

func TestABackoffDoublesUpToItsLongest(t *testing.T) {
	l := ledgertest.New(t)
	n, err := l.PostNeed(t.Context(), ledger.PostNeedRequest{
		Kind: "count", Subject: "words", Attempts: 9, Backoff: &ledger.Backoff{First: 10 * time.Minute, Longest: time.Hour},
	})
	ledgertest.Check(t, err)
	for _, minutes := range []time.Duration{10, 20, 40, 60, 60} {
		grant, err := l.Claim(t.Context(), ledger.ClaimRequest{})
		ledgertest.Check(t, err)
		_, err = l.Submit(t.Context(), ledger.SubmitRequest{Need: n.ID, Token: grant.Token, Failed: "no luck"})
		ledgertest.Check(t, err)
		l.Clock.Step(minutes*time.Minute - time.Millisecond)
		_, err = l.Claim(t.Context(), ledger.ClaimRequest{})
		ledgertest.WantCode(t, err, "nothing-to-claim")
		l.Clock.Step(time.Millisecond)
	}
	l.WantSound()
}

func TestVerifyRefusesWhatBreaksASchedule(t *testing.T) {
	posted := work.NeedPosted{Kind: "count", Subject: "words", Urgency: 3, Attempts: 3}
	for fault, change := range map[string]func(*work.NeedPosted){
		"may not start before": func(b *work.NeedPosted) { b.Start = rules.At(time.Date(2999, 1, 1, 0, 0, 0, 0, time.UTC)) },
		"a back-off must":      func(b *work.NeedPosted) { b.Backoff = &work.Backoff{First: 2, Longest: 1} },
		"a9":                   func(b *work.NeedPosted) { b.Payload = []string{"a9"} },
		"listed twice":         func(b *work.NeedPosted) { b.Payload = []string{"a9", "a9"} },
	} {
		l, body := ledgertest.New(t), posted
		change(&body)
		l.Forge(body)
		l.Forge(work.ClaimGranted{Need: "n2", TokenHash: work.HashToken("a token"), Expires: rules.At(l.Clock.Now().Add(time.Minute))})
		l.WantFault(fault)
	}
}

// The queue skips what rests, and the backlogs are counted as they change. A plain look at every need must agree.
func TestClaimsAndBacklogsAgreeWithAPlainCount(t *testing.T) {
	l, random := ledgertest.New(t), rand.New(rand.NewPCG(2, 1))
	var last string
	for step := range 250 {
		l.Clock.Step(time.Duration(random.IntN(40_000)) * time.Millisecond)
		want, claimable := plainBacklogs(t, l)
		listed, err := l.ListBacklogs(t.Context(), ledger.ListBacklogsRequest{})
		ledgertest.Check(t, err)
		got := map[string]ledger.Backlog{}
		for _, b := range listed.Items {
			b.Oldest = min(b.Oldest+1, time.Duration(min(b.Ready, 1)))
			got[b.Kind] = b
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("step %d (-plain +counted):\n%s", step, diff)
		}
		if random.IntN(3) == 0 {
			req := ledger.PostNeedRequest{Kind: fmt.Sprint("kind", random.IntN(3)), Subject: fmt.Sprint(step), Urgency: 1 + random.IntN(2), In: time.Duration(random.IntN(3)) * 5 * time.Minute}
			if random.IntN(2) == 0 {
				req.Backoff = &ledger.Backoff{First: time.Minute, Longest: time.Hour}
			}
			if last != "" && random.IntN(5) == 0 {
				req.After = []string{last}
			}
			n, err := l.PostNeed(t.Context(), req)
			ledgertest.Check(t, err)
			last = n.ID
			continue
		}
		grant, err := l.Claim(t.Context(), ledger.ClaimRequest{Lease: time.Minute})
		if claimable.ID != grant.Need {
			t.Fatalf("step %d: the claim got %q (%v), and the best need is %q", step, grant.Need, err, claimable.ID)
		}
		if how := random.IntN(3); err == nil && how > 0 {
			req := ledgertest.Result(grant, "done")
			req.Failed = []string{1: "", 2: "no luck"}[how]
			_, err = l.Submit(t.Context(), req)
			ledgertest.Check(t, err)
		}
	}
	l.WantSound()
}

func plainBacklogs(t *testing.T, l *ledgertest.Ledger) (backlogs map[string]ledger.Backlog, best ledger.Need) {
	all, err := l.ListNeeds(t.Context(), ledger.ListNeedsRequest{Status: "all"})
	ledgertest.Check(t, err)
	backlogs = map[string]ledger.Backlog{}
	for _, n := range all.Items {
		b := backlogs[n.Kind]
		b.Kind = n.Kind
		restsLong := !n.NotBefore.IsZero() && (n.Backoff != nil || n.NotBefore.Equal(n.Start))
		switch {
		case n.Status == "claimed":
			b.Claimed++
		case n.Status == "parked":
			b.Parked++
		case n.Status != "open":
		case restsLong || len(n.WaitingOn) > 0:
			b.Waiting++
		default:
			if b.Ready, b.Oldest = b.Ready+1, 1; n.NotBefore.IsZero() && n.Pressure > best.Pressure {
				best = n
			}
		}
		attempts, err := l.ListAttempts(t.Context(), ledger.ListAttemptsRequest{Need: n.ID})
		ledgertest.Check(t, err)
		for _, k := range attempts.Items {
			b.Failures += map[string]int{"failed": 1}[k.Status]
			b.Lapses += map[string]int{"lapsed": 1}[k.Status]
		}
		backlogs[n.Kind] = b
	}
	return backlogs, best
}
