package mission_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/amount"
	"github.com/record/record/ledger"
)

func TestAClaimSettlesOnceHoweverItEnds(t *testing.T) {
	endings := map[string]func(fixture, ledger.Grant) error{
		"result": func(f fixture, g ledger.Grant) error { f.offer(g, "x", cost("")); return nil },
		"failure": func(f fixture, g ledger.Grant) error {
			_, err := f.Submit(t.Context(), ledger.SubmitRequest{Need: g.Need, Token: g.Token, Failed: "no"})
			return err
		},
		"lapse": func(f fixture, _ ledger.Grant) error { f.Clock.Step(op.DefaultLease); return nil },
		"unclaim": func(f fixture, g ledger.Grant) error {
			_, err := f.Unclaim(t.Context(), ledger.UnclaimRequest{Token: g.Token})
			return err
		},
		"revoke": func(f fixture, g ledger.Grant) error {
			_, err := f.RevokeClaim(t.Context(), ledger.RevokeClaimRequest{Need: g.Need, Reason: "stuck"})
			return err
		},
		"handoff": func(f fixture, g ledger.Grant) error {
			_, err := f.Handoff(t.Context(), ledger.HandoffRequest{Token: g.Token, Handoff: ledger.Handoff{Objective: "a", Verified: "b", Unresolved: "c", Next: "d"}})
			return err
		},
		"stop": func(f fixture, g ledger.Grant) error {
			_, err := f.Stop(t.Context(), ledger.StopRequest{Need: g.Need, Reason: "enough"})
			return err
		},
	}
	for name, end := range endings {
		t.Run(name, func(t *testing.T) {
			f := start(t, request(4))
			var total amount.Amount
			for i, c := range []struct{ spent, cost, charged ledger.Amount }{{"", "", "10"}, {"2.5", "", "2.5"}, {"3", "1", "3"}, {"1", "12", "10"}} {
				g := f.Take(fmt.Sprint("n", 3+i))
				if c.spent != "" {
					check(t, f.spend(g, c.spent))
				}
				if c.cost != "" {
					f.offer(g, "so far", cost(c.cost), func(req *ledger.SubmitRequest) { req.Partial = true })
				}
				check(t, end(f, g))
				late := ledgertest.Result(g, "late")
				late.Cost = "40"
				if s, _ := f.Submit(t.Context(), late); s.Status != "lease-lost" && s.Status != "stopped" {
					t.Fatalf("late work is %s", s.Status)
				}
				total = total.Plus(amount.Amount(c.charged))
				f.wantBalance(ledger.Amount(total), "0", ledger.Amount(amount.Amount("50").Minus(total)))
			}
			if r := f.report(); r.Budget.Overrun != "2" || len(r.Overruns) != 1 || r.Overruns[0].Charged != "10" {
				t.Errorf("the overrun is not shown: %+v, %+v", r.Budget, r.Overruns)
			}
			f.WantSound()
		})
	}
}

func TestAClaimPassesOverAMissionWithNoBudget(t *testing.T) {
	f := start(t, request(7))
	var grants []ledger.Grant
	for range 5 {
		g, err := f.claim(ledger.ClaimRequest{})
		check(t, err)
		grants = append(grants, g)
	}
	for _, req := range []ledger.ClaimRequest{{}, {Need: "n9"}, {Reserve: "0.01"}, {Skills: []string{"count"}}} {
		_, err := f.claim(req)
		wantCode(t, err, "over-budget")
	}
	_, err := f.claim(ledger.ClaimRequest{Skills: []string{"plot"}})
	wantCode(t, err, "nothing-to-claim")
	for _, reserve := range []ledger.Amount{"0", "-1", "1,5"} {
		_, err = f.claim(ledger.ClaimRequest{Reserve: reserve})
		wantCode(t, err, "invalid")
	}
	outside := f.Post("outside")
	_, err = f.claim(ledger.ClaimRequest{Mission: "survey"})
	wantCode(t, err, "over-budget")
	if g, err := f.claim(ledger.ClaimRequest{Reserve: "3"}); err != nil || g.Need != outside || g.Reserve != "" {
		t.Fatalf("got %+v, %v", g, err)
	}

	f.wantReport("running", 0, 0, 0, 7)
	for _, g := range grants {
		f.judge(f.offer(g, "x", cost("9")))
	}
	f.wantReport("over-budget", 5, 0, 2, 0)
	if g, err := f.claim(ledger.ClaimRequest{Reserve: "5"}); err != nil || g.Left != "5" {
		t.Fatalf("what is left cannot be had: %+v, %v", g, err)
	}
	f.WantSound()
}

func TestWhatALapsedClaimLeftReturnsForGood(t *testing.T) {
	req := request(2)
	req.Budget.Ceiling = "13"
	for _, next := range []ledger.ClaimRequest{{}, {Need: "n4"}} {
		f := start(t, req)
		g := f.Take("n3")
		check(t, f.spend(g, "3"))
		_, err := f.claim(next)
		wantCode(t, err, "over-budget")
		f.Clock.Step(op.DefaultLease)
		f.wantBalance("3", "0", "10")
		_, err = f.claim(next)
		check(t, err)

		f.Clock.Step(-time.Minute)
		wantCode(t, f.spend(g, "1"), "lease-lost")
		f.wantBalance("3", "10", "0")
		f.WantSound()
	}
}

func TestAnOverrunTakesNoMoreThanItsReservation(t *testing.T) {
	f := start(t, request(2))
	g := f.Take("n3")
	partial := func(req *ledger.SubmitRequest) {
		req.Partial, req.Files = true, append(req.Files, ledger.File{Text: "notes"})
	}
	check(t, f.spend(g, "4"))
	f.offer(g, "a third", partial, cost("30"))
	f.wantBalance("10", "0", "40")
	f.offer(g, "a half", partial, cost("45"))
	f.wantBalance("10", "0", "40")
	wantCode(t, f.spend(g, "1"), "over-budget")
	_, err := f.claim(ledger.ClaimRequest{})
	check(t, err)

	f.offer(g, "all", cost("1000000"))
	f.wantBalance("10", "10", "30")
	if r := f.report(); r.Budget.Overrun != "999990" || len(r.Overruns) != 1 || r.Overruns[0].Charged != "10" || r.Overruns[0].Cost != "1000000" {
		t.Errorf("%+v, %+v", r.Budget, r.Overruns)
	}
	f.WantSound()
}

func TestALapsedReservationReturnsBehindManyOtherLapses(t *testing.T) {
	req := request(1)
	req.Budget.Ceiling = "15"
	f := start(t, req)
	const others = 1030
	var bodies []rules.Body
	for i := range others {
		bodies = append(bodies, work.NeedPosted{Kind: "other", Subject: fmt.Sprint(i), Urgency: 3, Attempts: 3},
			work.ClaimGranted{Need: fmt.Sprint("n", 4+2*i), TokenHash: work.HashToken(fmt.Sprint(i)), Expires: rules.At(f.Clock.Now().Add(10 * time.Minute))})
	}
	f.Forge(bodies...)
	check(t, f.spend(f.Take("n3"), "1"))
	f.Clock.Step(30 * time.Minute)
	_, err := f.claim(ledger.ClaimRequest{Mission: "m2"})
	check(t, err)
}

func TestSpendsAreExactAndBounded(t *testing.T) {
	f := start(t, request(1))
	g, err := f.claim(ledger.ClaimRequest{Reserve: "0.3"})
	check(t, err)
	for range 3 {
		check(t, f.spend(g, "0.1"))
	}
	wantCode(t, f.spend(g, "0.000000000000000000001"), "over-budget")
	for _, bad := range []ledger.Amount{"", "0", "-1", "much"} {
		wantCode(t, f.spend(g, bad), "invalid")
	}
	wantCode(t, f.spend(f.Take(f.Post("outside")), "1"), "no-budget")
	wantCode(t, f.spend(ledger.Grant{Token: "rt_NEVERISSUEDNEVERISSUEDXXXX"}, "1"), "unknown-token")
	f.wantBalance("0.3", "0", "49.7")
}

func TestClaimsEndAtTheDeadline(t *testing.T) {
	f := start(t, request(3))
	inTime := f.produce("n5", "x")
	g, err := f.claim(ledger.ClaimRequest{Need: "n3", Lease: 2 * time.Hour})
	check(t, err)
	k, err := f.Renew(t.Context(), ledger.RenewRequest{Token: g.Token, Lease: 3 * time.Hour})
	check(t, err)
	if deadline := f.report().Deadline; !g.Expires.Equal(deadline) || !k.Expires.Equal(deadline) {
		t.Fatalf("leases until %s and %s", g.Expires, k.Expires)
	}
	f.Clock.Step(time.Hour)
	wantCode(t, f.spend(g, "1"), "past-deadline")
	_, err = f.Submit(t.Context(), ledgertest.Result(g, "late"))
	wantCode(t, err, "lease-lost")
	_, err = f.claim(ledger.ClaimRequest{Need: "n4"})
	wantCode(t, err, "past-deadline")
	_, err = f.claim(ledger.ClaimRequest{})
	wantCode(t, err, "nothing-to-claim")
	f.judge(inTime)
	f.wantReport("expired", 1, 0, 0, 2)
	if running, err := f.ListMissions(t.Context(), ledger.ListMissionsRequest{Running: true}); err != nil || len(running.Items) != 0 {
		t.Errorf("running: %+v, %v", running.Items, err)
	}
	f.WantSound()
}

func TestTheBalanceIsTheSumOfItsClaimsUnderRandomWork(t *testing.T) {
	req := request(12)
	req.Budget.Ceiling, req.Attempts, req.Deadline = "300", 100, 1000*time.Hour
	f, random := start(t, req), rand.New(rand.NewPCG(7, 7))
	some := func() ledger.Amount { return ledger.Amount(fmt.Sprintf("%d.%d", random.IntN(8), 1+random.IntN(9))) }
	grants := []ledger.Grant{f.Take("n3")}
	for range 400 {
		// Refusals are part of the play; the books must be right after each.
		switch g := grants[max(0, len(grants)-1-random.IntN(4))]; random.IntN(7) {
		case 0, 1:
			if g, err := f.claim(ledger.ClaimRequest{Reserve: some()}); err == nil {
				grants = append(grants, g)
			}
		case 2:
			_ = f.spend(g, some())
		case 3:
			_, _ = f.Submit(t.Context(), ledger.SubmitRequest{Need: g.Need, Token: g.Token, Failed: "no", Cost: some()})
		case 4:
			_, _ = f.Unclaim(t.Context(), ledger.UnclaimRequest{Token: g.Token})
		case 6:
			_, _ = f.Submit(t.Context(), ledger.SubmitRequest{Need: g.Need, Token: g.Token, Partial: true, Files: []ledger.File{{Text: "some"}}, Cost: some()})
		case 5:
			f.Clock.Step(time.Duration(random.IntN(25)-8) * time.Minute)
		}
		var spent, reserved amount.Amount
		for _, g := range grants {
			k, err := f.GetClaim(t.Context(), g.ID)
			check(t, err)
			if k.Status == "live" {
				k.Charged = k.Spent
			}
			spent, reserved = spent.Plus(amount.Amount(k.Charged)), reserved.Plus(amount.Amount(k.Left))
		}
		m, err := f.GetMission(t.Context(), "m2")
		check(t, err)
		if b := m.Budget; string(b.Spent) != spent.String() || string(b.Reserved) != reserved.String() || spent.Plus(reserved).Above("300") {
			t.Fatalf("the balance is %+v, and its claims add up to %s spent and %s reserved", b, spent, reserved)
		}
	}
	f.WantSound()
}

// BenchmarkClaimPastAMissionWithNoBudget should not depend on how many needs the mission has.
func BenchmarkClaimPastAMissionWithNoBudget(b *testing.B) {
	for _, needs := range []int{100, 100_000} {
		b.Run(fmt.Sprint("needs=", needs), func(b *testing.B) {
			f := start(b, request(needs))
			_, err := f.claim(ledger.ClaimRequest{Reserve: "50"})
			check(b, err)
			for b.Loop() {
				_, err := f.claim(ledger.ClaimRequest{})
				wantCode(b, err, "over-budget")
			}
		})
	}
}

func BenchmarkClaimSubmitAndJudge(b *testing.B) {
	req := request(b.N)
	req.Budget.Ceiling = "1e12"
	f := start(b, req)
	b.ResetTimer()
	for i := range b.N {
		g, err := f.claim(ledger.ClaimRequest{})
		check(b, err)
		f.judge(f.offer(g, fmt.Sprint(i)))
	}
}
