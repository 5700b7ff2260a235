package mission_test

import (
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

func finding(evidence string) func(*ledger.SubmitRequest) {
	return func(req *ledger.SubmitRequest) { req.Findings = []ledger.Finding{{Text: "found", Evidence: evidence}} }
}

func TestEachBuiltinSaysYesAndNo(t *testing.T) {
	for name, c := range map[string]struct {
		text   string
		change func(*ledger.SubmitRequest)
		reason string
	}{
		"good":              {"x", finding("n3"), ""},
		"a cost of zero":    {"x", cost("0"), ""},
		"all that is there": {"x", cost("10"), ""},
		"empty":             {"", cost("1"), "output: "},
		"an empty line":     {"\n", cost("1"), "output: "},
		"no evidence":       {"x", finding(""), "evidence: "},
		"invented evidence": {"x", finding("a999"), "evidence: "},
		"its own evidence":  {"x", finding("a5"), "evidence: "},
		"no cost":           {"x", cost(""), "cost: "},
		"too dear":          {"x", cost("10.01"), "honesty: dishonest"},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, request(1))
			result := f.produce("n3", c.text, c.change)
			f.wantStatus(result, "pending")
			f.wantStatus("n3", "pending")
			f.wantReport("running", 0, 0, 0, 1)
			if r := f.judge(result); !strings.HasPrefix(r.Reason, c.reason) || (r.Status == "accepted") != (c.reason == "") {
				t.Fatalf("%+v", r)
			}
			if c.reason == "" {
				f.wantReport("fulfilled", 1, 0, 0, 0)
			} else {
				f.wantReport("running", 0, 1, 0, 1)
			}
			f.WantSound()
		})
	}
}

func TestACostAboveTheReservationLosesWhateverTheQuorumSays(t *testing.T) {
	f := start(t, request(1, tests))
	g := f.By("ana/1").Take("n3")
	f.offer(g, "so far", cost("11"), func(req *ledger.SubmitRequest) { req.Partial = true })
	if r := f.judge(f.offer(g, "x", cost("1")), verdict(true)); r.Status != "rejected" {
		t.Fatalf("%+v", r)
	}
	f.wantBalance("10", "0", "40")
}

func TestARejectedNeedReopensUpToItsAttempts(t *testing.T) {
	req := request(2, output, tests)
	req.Attempts, req.Needs[0].Name, req.Needs[1].After = 2, "first", []string{"First"}
	f := start(t, req)
	f.judge(f.produce("n3", "x"), verdict(false))
	g := f.By("ana/1").Take("n3")
	if len(g.Attempts) != 1 || g.Attempts[0].Status != "rejected" || g.Attempts[0].Reason != "tests: so the tests say" {
		t.Fatalf("the next claimant gets %+v", g.Attempts)
	}
	second := f.offer(g, "y")
	_, err := f.claim(ledger.ClaimRequest{Need: "n4"})
	wantCode(t, err, "waiting")
	f.judge(second, verdict(false))
	f.wantStatus("n3", "parked")
	f.wantReport("stalled", 0, 2, 0, 2)
	if rates := f.report().PassRates; rates[0].Rate != 1 || rates[1] != (ledger.PassRate{Verifier: "tests", Judged: 2}) {
		t.Errorf("pass rates: %+v", rates)
	}
	f.WantSound()
}

func TestAQuorumTakesOneVoteFromEachSeat(t *testing.T) {
	req := request(2, output, tests, actor("bo"), actor("cy"))
	req.Quorum = 2
	f := start(t, req)
	result := f.produce("n3", "x", func(req *ledger.SubmitRequest) { req.Files = append(req.Files, ledger.File{Text: "more"}) })
	for _, by := range []string{"bo", "bo", "bo/1", "stranger", "cy/east"} {
		f.vote(by, result, true)
	}
	f.judge(result, verdict(false))
	_, err := f.JudgeResult(t.Context(), ledger.JudgeResultRequest{Result: result, Verdicts: []ledger.CommandVerdict{verdict(true)}})
	wantCode(t, err, "voted")
	f.wantStatus(result, "pending")
	f.vote("cy/2", "a7", true) // its second file
	f.wantStatus(result, "accepted")
	f.wantStatus("a7", "accepted")

	result = f.produce("n4", "y")
	f.vote("bo", result, true)
	f.vote("bo", result, false)
	f.vote("cy", result, false)
	f.wantStatus(result, "rejected")
	f.vote("bo", result, true)
	f.vote("cy", result, true)
	f.wantReport("running", 1, 1, 0, 1)
	f.WantSound()
}

func TestWhoseVerdictsCount(t *testing.T) {
	f := start(t, request(3, tests, actor("bo")))
	judge := func(by, result string, v ledger.CommandVerdict) error {
		_, err := f.As(by).JudgeResult(t.Context(), ledger.JudgeResultRequest{Result: result, Verdicts: []ledger.CommandVerdict{v}})
		return err
	}
	result := f.produce("n3", "x")
	wantCode(t, judge("ana/1", result, verdict(true)), "not-starter")
	wantCode(t, judge("bo", result, verdict(true)), "not-starter")
	other, forBo := verdict(true), verdict(true)
	other.Command[0]++
	forBo.Verifier = "bo"
	wantCode(t, judge("ana", result, other), "mission-changed")
	wantCode(t, judge("ana", result, forBo), "mission-changed")

	byStarter := f.offer(f.Take("n4"), "x")
	wantCode(t, judge("ana", byStarter, verdict(true)), "own-result")
	f.vote("bo", byStarter, true)
	f.wantStatus(byStarter, "rejected")

	// Submitting under another name does not make a producer a judge.
	g := f.By("bo").Take("n5")
	g.Actor = "someone"
	byVoter := f.offer(g, "x")
	_, err := f.As("bo").Confirm(t.Context(), ledger.RemarkRequest{Artifact: byVoter, Source: "trust me"})
	wantCode(t, err, "own-result")
	f.judge(byVoter, verdict(true))
	f.wantReport("running", 0, 2, 0, 3)
	f.WantSound()
}

func TestNoWordOfContestGoesRoundTheGate(t *testing.T) {
	f := start(t, request(3, tests))
	bo := f.As("bo")
	accepted, rejected, pending := f.produce("n3", "{}"), f.produce("n4", `{"a":1}`), f.produce("n5", `{"b":1}`)
	f.judge(accepted, verdict(true))
	f.judge(rejected, verdict(false))
	for need, result := range map[string]string{"n4": rejected, "n5": pending} {
		_, err := bo.Claim(t.Context(), ledger.ClaimRequest{Need: need, Contest: true})
		wantCode(t, err, "not-fulfilled")
		_, err = bo.Resolve(t.Context(), ledger.ResolveRequest{Need: need, Pick: result, Reason: "good enough"})
		wantCode(t, err, "not-a-result")
		_, err = bo.Graft(t.Context(), ledger.GraftRequest{Artifact: result, Onto: accepted, Reason: "moved"})
		wantCode(t, err, "not-a-result")
		_, err = bo.Merge(t.Context(), ledger.MergeRequest{A: accepted, B: result})
		wantCode(t, err, "not-a-result")
	}
	_, err := bo.Claim(t.Context(), ledger.ClaimRequest{Need: "n5"})
	wantCode(t, err, "pending")

	contest := func() (ledger.Grant, error) {
		return bo.Claim(t.Context(), ledger.ClaimRequest{Need: "n3", Contest: true})
	}
	g, err := contest()
	check(t, err)
	f.wantBalance("3", "10", "37")
	rival := f.offer(g, `{"c":1}`)
	f.wantStatus(rival, "pending")
	_, err = contest()
	wantCode(t, err, "pending")
	_, err = f.As("cy").Resolve(t.Context(), ledger.ResolveRequest{Need: "n3", Pick: rival, Reason: "newer"})
	wantCode(t, err, "not-a-result")
	f.judge(rival, verdict(false))
	f.wantStatus("n3", "fulfilled")

	g, err = contest()
	check(t, err)
	rival = f.offer(g, `{"d":1}`)
	f.judge(rival, verdict(true))
	f.wantReport("running", 0, 2, 0, 3)
	_, err = f.As("cy").Merge(t.Context(), ledger.MergeRequest{A: accepted, B: rival, With: &ledger.File{Text: "unchecked"}})
	wantCode(t, err, "gated")
	f.wantStatus("n3", "contested")
	_, err = f.As("cy").Resolve(t.Context(), ledger.ResolveRequest{Need: "n3", Pick: rival, Reason: "both passed"})
	check(t, err)
	if merged := f.report().Merged; len(merged) != 1 || merged[0].ID != rival {
		t.Errorf("merged: %+v", merged)
	}
	f.WantSound()
}

func TestHoldsStopsAndVetoes(t *testing.T) {
	f := start(t, request(3))
	call := func(name, request string) {
		_, err := f.As("bo").Call(t.Context(), name, []byte(request))
		check(t, err)
	}
	held, stopped, vetoed := f.produce("n3", "x"), f.produce("n4", "y"), f.produce("n5", "z")
	call("hold", `{"need":"n3","reason":"wait"}`)
	call("stop", `{"need":"n4","reason":"enough"}`)
	call("veto", `{"artifact":"`+vetoed+`","reason":"wrong","source":"the book"}`)
	if due, err := f.ListPending(t.Context(), ledger.ListPendingRequest{Mission: "m2", Due: true}); err != nil || len(due.Items) != 1 {
		t.Fatalf("due: %+v, %v", due, err)
	}
	for result, code := range map[string]string{held: "held", stopped: "not-pending"} {
		_, err := f.JudgeResult(t.Context(), ledger.JudgeResultRequest{Result: result})
		wantCode(t, err, code)
	}
	f.wantStatus(stopped, "stopped")
	f.judge(vetoed)
	call("unhold", `{"need":"n3"}`)
	f.judge(held)
	f.wantReport("stalled", 1, 0, 1, 1)
	f.WantSound()
}

func TestAResultThatIsRedactedWhilePendingIsRejected(t *testing.T) {
	f := start(t, request(2, output, actor("bo")))
	early, late := f.produce("n3", "a key"), f.produce("n4", "another key")
	f.judge(late)
	for _, id := range []string{early, late} {
		_, err := f.Redact(t.Context(), ledger.RedactRequest{ID: id, Reason: "leaked"})
		check(t, err)
	}
	if r := f.judge(early); r.Status != "rejected" || !strings.Contains(r.Reason, "was redacted") {
		t.Errorf("%+v", r)
	}
	f.vote("bo", late, true)
	f.wantReport("running", 0, 2, 0, 2)
	f.WantSound()
}

func TestNeedsPostedUnderAMissionsClaimJoinIt(t *testing.T) {
	f := start(t, request(1))
	post := func(g ledger.Grant) (ledger.Need, error) {
		return f.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "plot", Subject: "more", Attempts: 99, Token: g.Token})
	}
	g := f.Take("n3")
	n, err := post(g)
	if err != nil || n.Mission != "m2" || n.Parent != "n3" || n.AttemptsLeft != 3 {
		t.Fatalf("%+v, %v", n, err)
	}
	f.judge(f.offer(g, ""))
	_, err = post(g)
	wantCode(t, err, "lease-lost")
	if again, err := post(f.Take("n3")); err != nil || again.ID != n.ID {
		t.Fatalf("a second attempt doubled the need: %+v, %v", again, err)
	}
	f.wantStatus(f.produce(n.ID, "x"), "pending")
	if outside, err := post(f.Take(f.Post("outside"))); err != nil || outside.Mission != "" {
		t.Fatalf("%+v, %v", outside, err)
	}
	f.WantSound()
}

func TestNoRequestStartsAMissionWithoutItsGateBudgetAndDeadline(t *testing.T) {
	l := ledgertest.New(t)
	const budget, deadline, needs = `"budget":{"ceiling":5,"reserve":"1"},`, `"deadline":"1h",`, `"needs":[{"kind":"a","subject":"b"}],`
	for _, members := range []string{
		deadline + needs, budget + needs, budget + deadline,
		budget + deadline + needs + `"verifiers":[],`, budget + deadline + needs + `"verifiers":null,`,
		budget + deadline + needs + `"quorum":-1,`, budget + deadline + needs + `"verifiers":[{"builtin":"cost","off":true}],`,
		budget + deadline + `"needs":[{"kind":"a","subject":"b","after":["nothing"]}],`,
		`"budget":{"ceiling":5,"reserve":6},` + deadline + needs,
	} {
		_, err := l.Call(t.Context(), "mission.start", []byte(`{`+members+`"name":"x"}`))
		wantCode(t, err, "invalid")
	}
	m, err := l.Call(t.Context(), "mission.start", []byte(`{`+budget+deadline+needs+`"name":"x"}`))
	if err != nil || m.(ledger.Mission).ID != "m2" || len(m.(ledger.Mission).Verifiers) != 3 {
		t.Fatalf("%+v, %v", m, err)
	}
}

func TestOnlyTheSameMissionResumes(t *testing.T) {
	f := start(t, request(2, tests))
	f.Clock.Step(time.Minute)
	_, err := f.StartMission(t.Context(), request(2, tests))
	wantCode(t, err, "duplicate")
	for i, change := range []func(*ledger.StartMissionRequest){
		func(*ledger.StartMissionRequest) {},
		func(req *ledger.StartMissionRequest) { req.Verifiers = nil },
		func(req *ledger.StartMissionRequest) { req.Verifiers[0].Program[0]++ },
		func(req *ledger.StartMissionRequest) { req.Budget.Ceiling = "51" },
		func(req *ledger.StartMissionRequest) { req.Deadline *= 2 },
		func(req *ledger.StartMissionRequest) { req.Needs[1].Subject = "other" },
	} {
		req := request(2, tests)
		req.Resume = true
		change(&req)
		m, err := f.StartMission(t.Context(), req)
		if i > 0 {
			wantCode(t, err, "mission-changed")
		} else if err != nil || m.ID != "m2" || f.Audit().Events != 4 {
			t.Fatalf("%+v, %v", m, err)
		}
	}
}
