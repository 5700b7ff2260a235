package ledger_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/ledger"
)

func pagedNeeds(t *testing.T, l *ledgertest.Ledger, req ledger.ListNeedsRequest, between func()) (ids []string) {
	t.Helper()
	for {
		page, err := l.ListNeeds(t.Context(), req)
		ledgertest.Check(t, err)
		if ids, req.Cursor = append(ids, needIDs(page.Items)...), page.Next; page.Cut != (page.Next != "") {
			t.Fatalf("%+v: cut is %v, and next is %q", req, page.Cut, page.Next)
		}
		if !page.Cut {
			return ids
		}
		between()
	}
}

// plainList answers a request from all the needs, oldest first.
func plainList(t *testing.T, l *ledgertest.Ledger, all []ledger.Need, req ledger.ListNeedsRequest) []string {
	all = slices.DeleteFunc(slices.Clone(all), func(n ledger.Need) bool {
		if n.Status == "held" { // it is also listed under the status that its hold hides
			n.Status = map[bool]string{true: "open", false: "claimed"}[n.Claim == ""]
		}
		return req.Status != "all" && req.Status != n.Status && (req.Status != "held" || n.Hold == nil) ||
			len(req.Kinds) > 0 && !slices.Contains(req.Kinds, strings.ToUpper(n.Kind)) || req.Subject != "" && !strings.EqualFold(req.Subject, n.Subject)
	})
	expiry := func(n ledger.Need) time.Time {
		k, err := l.GetClaim(t.Context(), n.Claim)
		ledgertest.Check(t, err)
		return k.Expires
	}
	slices.SortStableFunc(all, func(a, b ledger.Need) int {
		switch {
		case req.Status == "open":
			return cmp.Compare(b.Pressure, a.Pressure)
		case req.Status == "claimed" && !req.Newest:
			return expiry(a).Compare(expiry(b))
		case req.Status == "fulfilled" && req.Newest:
			return cmp.Compare(state.Seq(b.Results[0]), state.Seq(a.Results[0]))
		case req.Newest:
			return state.ByAge(b.ID, a.ID)
		}
		return 0
	})
	return needIDs(all)
}

func TestEveryListOfNeedsAgreesWithAPlainFilter(t *testing.T) {
	t.Parallel()
	ctx, random, l := t.Context(), rand.New(rand.NewPCG(5, 5)), ledgertest.New(t)
	var ids []string
	seen := map[string]bool{}
	for step := range 900 {
		l.Clock.Step(time.Duration(random.IntN(20)*random.IntN(2)) * time.Second)
		n, err := l.PostNeed(ctx, ledger.PostNeedRequest{Kind: fmt.Sprint("k", random.IntN(3)), Subject: fmt.Sprint("s", random.IntN(9)), Urgency: 2 + random.IntN(2), Attempts: 1 + random.IntN(2)})
		ledgertest.Check(t, err)
		ids = append(ids, n.ID)
		// Whatever is refused changes nothing.
		id, other := ids[random.IntN(len(ids))], l.By(fmt.Sprint("ben", step))
		call := func(operation, request string, values ...any) {
			_, _ = other.Call(ctx, operation, fmt.Appendf(nil, request, values...))
		}
		switch random.IntN(10) {
		case 0:
			call("claim", `{"need":%q,"lease":"%dm"}`, id, 1+random.IntN(30))
		case 1:
			_, _ = l.Hold(ctx, ledger.HoldRequest{Need: id, Reason: "wait", For: time.Duration(1+random.IntN(30)) * time.Minute})
		case 2:
			call("stop", `{"need":%q,"reason":"no use"}`, id)
		case 3:
			if results := l.Need(id).Results; len(results) > 0 {
				call("veto", `{"artifact":%q,"source":"a recount","reason":"wrong"}`, results[0])
			}
		default:
			if grant, err := other.Claim(ctx, ledger.ClaimRequest{Need: id, Contest: len(l.Need(id).Results) > 0}); err == nil {
				other.Fulfil(grant, fmt.Sprint("answer ", random.IntN(2)))
			}
		}
		if step%300 != 299 {
			continue
		}
		var all []ledger.Need
		for _, id := range ids {
			all = append(all, l.Need(id))
		}
		for _, status := range []string{"open", "claimed", "held", "parked", "fulfilled", "contested", "vetoed", "stopped", "all"} {
			for _, req := range []ledger.ListNeedsRequest{{}, {Kinds: []string{"K1"}}, {Kinds: []string{"K0", "K2", "K0"}}, {Subject: "S4"}, {Subject: "s5", Kinds: []string{"K1"}}} {
				for _, req.Newest = range []bool{false, true} {
					req.Status, req.Limit = status, random.IntN(40)
					got, want := pagedNeeds(t, l, req, func() {}), plainList(t, l, all, req)
					if !slices.Equal(got, want) {
						t.Fatalf("step %d, %+v:\n got %v\nwant %v", step, req, got, want)
					}
					seen[status] = seen[status] || len(got) > 1
				}
			}
		}
		ledgertest.Check(t, l.Close()) // so that the lists lie partly in the index and partly in memory
		l = l.Another()
	}
	for status, some := range seen {
		if !some {
			t.Errorf("no needs were ever %s", status)
		}
	}
}

func TestOpenNeedsComeOnceThoughTimePassesAndOthersLeave(t *testing.T) {
	l := ledgertest.New(t)
	// A young need with depth starts behind an old one without, and later overtakes it.
	parent := l.Post("old 0")
	for i := range 5 {
		l.Post(fmt.Sprint("old ", i+1))
	}
	l.Clock.Step(time.Hour)
	for i := range 6 {
		_, err := l.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: fmt.Sprint("young ", i), Parent: parent})
		ledgertest.Check(t, err)
	}
	want, taken := pagedNeeds(t, l, ledger.ListNeedsRequest{}, nil), 0
	got := pagedNeeds(t, l, ledger.ListNeedsRequest{Limit: 2}, func() {
		l.Clock.Step(24 * time.Hour)
		l.Fulfil(l.Take(want[taken]), "done")
		taken++
	})
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestACursorFitsOnlyItsOwnList(t *testing.T) {
	l := ledgertest.New(t)
	l.Post("one")
	l.Post("two")
	first, err := l.ListNeeds(t.Context(), ledger.ListNeedsRequest{Status: "all", Limit: 1})
	ledgertest.Check(t, err)
	for _, req := range []ledger.ListNeedsRequest{
		{Cursor: first.Next}, {Status: "all", Newest: true, Cursor: first.Next}, {Status: "all", Cursor: first.Next[1:]},
		{Status: "all", Cursor: "n2"}, {Status: "all", Cursor: "AAAAAA"}, {Status: "all", Limit: -1},
	} {
		_, err := l.ListNeeds(t.Context(), req)
		ledgertest.WantCode(t, err, "invalid")
	}
	_, err = l.Who(t.Context(), ledger.WhoRequest{Cursor: first.Next})
	ledgertest.WantCode(t, err, "invalid")
}
