package mission_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

var (
	check    = ledgertest.Check
	wantCode = ledgertest.WantCode

	testsCommand = artifact.Digest{1}
	tests        = ledger.Verifier{Name: "tests", Command: testsCommand}
	output       = ledger.Verifier{Builtin: "output"}
)

func actor(name string) ledger.Verifier { return ledger.Verifier{Name: name, Actor: name} }

// A fixture is a ledger with the mission m2, which ana started. Its needs are n3 and on.
type fixture struct {
	*ledgertest.Ledger
	t testing.TB
}

func request(needs int, verifiers ...ledger.Verifier) ledger.StartMissionRequest {
	req := ledger.StartMissionRequest{Name: "survey", Budget: ledger.Budget{Ceiling: "50", Reserve: "10"}, Deadline: time.Hour, Verifiers: verifiers}
	for i := range needs {
		req.Needs = append(req.Needs, ledger.MissionNeed{Kind: "count", Subject: fmt.Sprint("part ", i)})
	}
	return req
}

func start(t testing.TB, req ledger.StartMissionRequest) fixture {
	t.Helper()
	l := ledgertest.New(t)
	_, err := l.StartMission(t.Context(), req)
	check(t, err)
	return fixture{l, t}
}

// offer submits text under a grant, as its holder, at a cost of 1 unless change says otherwise.
func (f fixture) offer(g ledger.Grant, text string, change ...func(*ledger.SubmitRequest)) string {
	f.t.Helper()
	req := ledgertest.Result(g, text)
	req.Cost = "1"
	for _, c := range change {
		c(&req)
	}
	s, err := f.As(g.Actor).Submit(f.t.Context(), req)
	check(f.t, err)
	return s.Artifacts[0].ID
}

func (f fixture) produce(need, text string, change ...func(*ledger.SubmitRequest)) string {
	f.t.Helper()
	return f.offer(f.By("ana/1").Take(need), text, change...)
}

func cost(a ledger.Amount) func(*ledger.SubmitRequest) {
	return func(req *ledger.SubmitRequest) { req.Cost = a }
}

func verdict(pass bool) ledger.CommandVerdict {
	return ledger.CommandVerdict{Verdict: ledger.Verdict{Verifier: "tests", Pass: pass, Reason: "so the tests say"}, Command: testsCommand}
}

func (f fixture) judge(result string, verdicts ...ledger.CommandVerdict) ledger.GatedResult {
	f.t.Helper()
	r, err := f.JudgeResult(f.t.Context(), ledger.JudgeResultRequest{Result: result, Verdicts: verdicts})
	check(f.t, err)
	return r
}

func (f fixture) vote(by, result string, pass bool) {
	f.t.Helper()
	say := f.As(by).Dispute
	if pass {
		say = f.As(by).Confirm
	}
	_, err := say(f.t.Context(), ledger.RemarkRequest{Artifact: result, Source: "my own count"})
	check(f.t, err)
}

func (f fixture) wantStatus(id, want string) {
	f.t.Helper()
	var got string
	if id[0] == 'n' {
		got = f.Need(id).Status
	} else {
		a, err := f.GetArtifact(f.t.Context(), id)
		check(f.t, err)
		got = a.Status
	}
	if got != want {
		f.t.Fatalf("%s is %s, want %s", id, got, want)
	}
}

func (f fixture) report() ledger.MissionReport {
	f.t.Helper()
	r, err := f.ReportMission(f.t.Context(), "m2")
	check(f.t, err)
	return r
}

func (f fixture) wantReport(status string, merged, rejected, vetoed, unfinished int) {
	f.t.Helper()
	r := f.report()
	got := fmt.Sprint(r.Status, " ", len(r.Merged), len(r.Rejected), len(r.Vetoed), len(r.Unfinished))
	if want := fmt.Sprint(status, " ", merged, rejected, vetoed, unfinished); got != want {
		f.t.Fatalf("status, merged, rejected, vetoed and unfinished are %s, want %s", got, want)
	}
}

func (f fixture) wantBalance(spent, reserved, available ledger.Amount) {
	f.t.Helper()
	if b := f.report().Budget; b.Spent != spent || b.Reserved != reserved || b.Available != available {
		f.t.Fatalf("the balance is %+v, want %s spent, %s reserved and %s available", b, spent, reserved, available)
	}
}

func (f fixture) spend(g ledger.Grant, a ledger.Amount) error {
	_, err := f.Spend(f.t.Context(), ledger.SpendRequest{Token: g.Token, Amount: a})
	return err
}

func (f fixture) claim(req ledger.ClaimRequest) (ledger.Grant, error) {
	return f.As("ana/1").Claim(f.t.Context(), req)
}
