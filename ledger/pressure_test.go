package ledger_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

// plainOrder scores every open need from first principles, and sorts them.
func plainOrder(all []ledger.Need, mode string, now time.Time) (open []ledger.Need) {
	byID := map[string]ledger.Need{}
	for _, n := range all {
		byID[n.ID] = n
	}
	for _, n := range all {
		related, depth, urgency := 0, 0, float64(n.Urgency)
		for _, other := range all {
			if other.ID != n.ID && other.Subject == n.Subject && other.Status != "fulfilled" {
				related++
			}
		}
		for above := n; above.Parent != ""; above = byID[above.Parent] {
			depth++
		}
		if mode == "novelty" {
			urgency = 1 / float64(1+n.Failures)
		}
		n.Pressure = 2*urgency + float64(min(related, 3)) + 0.5*float64(depth) + 0.2*math.Log1p(max(now.Sub(n.Posted).Minutes(), 0))
		n.WaitingOn = slices.DeleteFunc(slices.Clone(n.After), func(id string) bool { return byID[id].Status == "fulfilled" })
		if n.Status == "open" {
			open = append(open, n)
		}
	}
	slices.SortStableFunc(open, func(a, b ledger.Need) int {
		return cmp.Or(cmp.Compare(b.Pressure, a.Pressure), a.Posted.Compare(b.Posted))
	})
	return open
}

func needIDs(needs []ledger.Need) (ids []string) {
	for _, n := range needs {
		ids = append(ids, n.ID)
	}
	return ids
}

func TestClaimsAndListsFollowAPlainSortByPressure(t *testing.T) {
	for _, mode := range []string{"urgency", "novelty"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			ctx, random := t.Context(), rand.New(rand.NewPCG(3, 3))
			l := ledgertest.NewWith(t, ledger.Settings{Pressure: mode})
			var grants []ledger.Grant
			for step := range 700 {
				if step%150 == 0 { // so that the queue lies partly in Pebble and partly in memory
					ledgertest.Check(t, l.Close())
					l = l.Another()
				}
				l.Clock.Step(time.Duration(random.IntN(240)-60) * time.Second * time.Duration(random.IntN(2)))
				if random.IntN(60) == 0 {
					l.Clock.Step(900 * time.Hour)
				}
				all, err := l.ListNeeds(ctx, ledger.ListNeedsRequest{Status: "all"})
				ledgertest.Check(t, err)
				want := plainOrder(all.Items, mode, l.Clock.Now())

				limit := 1 + random.IntN(12)
				top, err := l.ListNeeds(ctx, ledger.ListNeedsRequest{Limit: limit})
				ledgertest.Check(t, err)
				if !slices.Equal(needIDs(top.Items), needIDs(want[:min(limit, len(want))])) || top.Cut != (len(want) > limit) {
					t.Fatalf("step %d: listed %v, want the first %d of %v", step, needIDs(top.Items), limit, needIDs(want))
				}
				for i, n := range top.Items {
					if math.Abs(n.Pressure-want[i].Pressure) > 1e-9 {
						t.Fatalf("step %d: %s has the pressure %v, want %v", step, n.ID, n.Pressure, want[i].Pressure)
					}
				}

				switch kind := fmt.Sprint("kind", random.IntN(3)); random.IntN(3) {
				case 0:
					postAtRandom(t, l, random, kind, all.Items)
				case 1:
					best := slices.IndexFunc(want, func(n ledger.Need) bool { return n.Kind == kind && len(n.WaitingOn) == 0 && n.NotBefore.IsZero() })
					grant, err := l.Claim(ctx, ledger.ClaimRequest{Skills: []string{kind}})
					if best < 0 {
						ledgertest.WantCode(t, err, "nothing-to-claim")
					} else if grants = append(grants, grant); err != nil || grant.Need != want[best].ID {
						t.Fatalf("step %d: claimed %s (%v), want %s", step, grant.Need, err, want[best].ID)
					}
				default:
					if len(grants) > 0 {
						req := ledgertest.Result(grants[len(grants)-1], "done")
						req.Failed, grants = []string{"", "no luck"}[random.IntN(2)], grants[:len(grants)-1]
						if _, err := l.Submit(ctx, req); err != nil {
							ledgertest.WantCode(t, err, "lease-lost")
						}
					}
				}
			}
			l.WantSound()
		})
	}
}

func postAtRandom(t *testing.T, l *ledgertest.Ledger, random *rand.Rand, kind string, all []ledger.Need) {
	req := ledger.PostNeedRequest{Kind: kind, Subject: fmt.Sprint("subject ", random.IntN(40)), Urgency: 1 + random.IntN(5)}
	if len(all) > 0 && random.IntN(2) == 0 {
		req.Parent = all[random.IntN(len(all))].ID
	}
	if len(all) > 0 && random.IntN(5) == 0 {
		req.After = []string{all[random.IntN(len(all))].ID}
	}
	_, err := l.PostNeed(t.Context(), req)
	ledgertest.Check(t, err)
}
