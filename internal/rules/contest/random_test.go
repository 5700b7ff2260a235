package contest_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

// A crowd does at random whatever can be done, and remembers what came of it.
type crowd struct {
	*rand.Rand
	t                *testing.T
	needs, artifacts []string
	grants           []ledger.Grant
}

// recent favours the newest things, so that many steps meet on each.
func recent[T any](c *crowd, all []T) (one T) {
	if len(all) == 0 {
		return one
	}
	return all[len(all)-1-c.IntN(min(len(all), 4))]
}

func (c *crowd) step(l *ledger.Ledger) (err error) {
	ctx, need, grant := c.t.Context(), recent(c, c.needs), recent(c, c.grants)
	a, b, text := recent(c, c.artifacts), recent(c, c.artifacts), fmt.Sprintf(`{"k%d":1}`, c.IntN(3))
	var made ledger.Artifact
	switch c.IntN(32) {
	case 0:
		req := ledger.PostNeedRequest{Kind: "count", Subject: text, Attempts: 1 + c.IntN(2), Parent: a}
		if need != "" && c.IntN(4) == 0 {
			req.After = []string{need}
		}
		var n ledger.Need
		if n, err = l.PostNeed(ctx, req); err == nil {
			c.needs = append(c.needs, n.ID)
		}
	case 1, 2, 3, 4, 5, 6, 7, 8:
		if grant, err = l.Claim(ctx, ledger.ClaimRequest{Need: need, Contest: c.IntN(2) == 0, Lease: time.Minute}); err == nil {
			c.grants = append(c.grants, grant)
		}
	case 9, 10, 11, 12, 13, 14, 15, 16:
		req := ledgertest.Result(grant, text)
		if c.IntN(6) == 0 {
			req.Files = append(req.Files, ledger.File{Text: "more"})
		}
		if c.IntN(8) == 0 {
			req.Failed = "offline"
		}
		var s ledger.Submission
		if s, err = l.Submit(ctx, req); s.Status == "accepted" {
			made = s.Artifacts[0]
		}
	case 17:
		_, err = l.Renew(ctx, ledger.RenewRequest{Token: grant.Token})
	case 18:
		_, err = l.Handoff(ctx, ledger.HandoffRequest{Token: grant.Token, Handoff: ledger.Handoff{Objective: "o", Verified: "v", Unresolved: "u", Next: "n"}})
	case 19:
		_, err = l.ReopenNeed(ctx, need)
	case 20:
		_, err = l.Hold(ctx, ledger.HoldRequest{Need: need, Reason: "r", For: 20 * time.Second})
	case 21:
		if c.IntN(4) == 0 {
			_, err = l.Stop(ctx, ledger.StopRequest{Need: need, Reason: "r"})
		}
	case 22:
		_, err = l.Confirm(ctx, on(a))
	case 23:
		_, err = l.Dispute(ctx, on(a))
	case 24:
		_, err = l.Veto(ctx, on(a))
	case 25:
		_, err = l.Unveto(ctx, ledger.UnvetoRequest{Artifact: a})
	case 26, 27:
		pick, _ := l.GetArtifact(ctx, a)
		_, err = l.Resolve(ctx, ledger.ResolveRequest{Need: pick.Need, Pick: a, Reason: "r"})
	case 28:
		_, err = l.Prune(ctx, ledger.PruneRequest{Artifact: a, Reason: "r"})
	case 29:
		made, err = l.Graft(ctx, ledger.GraftRequest{Artifact: a, Onto: b, Reason: "r"})
	default:
		made, err = l.Merge(ctx, ledger.MergeRequest{A: a, B: b, With: &ledger.File{Text: text}})
	}
	if made.ID != "" {
		c.artifacts = append(c.artifacts, made.ID)
	}
	return err
}

// Handles come and go, and so fold into the index, while the clock also steps backwards.
func TestWhateverIsWrittenReplaysToTheSameState(t *testing.T) {
	l := ledgertest.New(t)
	c, handles := &crowd{Rand: rand.New(rand.NewPCG(1, 1)), t: t}, []*ledgertest.Ledger{l.Another(), l.Another()}
	for range 1000 {
		i := c.IntN(len(handles))
		if err := c.step(handles[i].As([]string{"ana", "ben", "cy", "dee"}[c.IntN(4)])); ledger.Code(err) == "failed" || ledger.Code(err) == "damaged" {
			t.Fatal(err)
		}
		if l.Clock.Step(time.Duration(c.IntN(21)-9) * time.Second); c.IntN(100) == 0 {
			ledgertest.Check(t, handles[i].Close())
			handles[i] = l.Another()
			wantConsistent(t, handles[i])
		}
	}
	l.WantSound()
}

func wantConsistent(t *testing.T, l *ledgertest.Ledger) {
	t.Helper()
	pages, err := l.ListPages(t.Context(), ledger.ListPagesRequest{})
	ledgertest.Check(t, err)
	artifacts := map[string]int{}
	for _, page := range pages.Items {
		live, standing := 0, 0
		for _, k := range page.Attempts {
			if k.Status == "live" {
				live++
			}
		}
		for _, a := range page.Kept {
			artifacts[a.Status]++
		}
		for _, result := range page.Results {
			first := result.Files[0]
			if artifacts[first.Status] += len(result.Files); first.Status == "accepted" && first.Replicates == "" {
				standing++
			}
		}
		status := page.Need.Status
		if live > 1 || (live == 1) != (page.Need.Claim != "") ||
			status != "stopped" && status != "vetoed" && ((status == "fulfilled") != (standing == 1) || (status == "contested") != (standing > 1)) {
			t.Fatalf("%s is %s, with %d live claims and %d standing results", page.ID, status, live, standing)
		}
	}
	if status, err := l.Status(t.Context()); err != nil || !maps.Equal(status.Artifacts, artifacts) {
		t.Fatalf("the status counts %v, and the pages %v (%v)", status.Artifacts, artifacts, err)
	}
}
