package mission_test

import (
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/ledger"
)

func TestMoreTimeRevivesAnExpiredMission(t *testing.T) {
	f, ctx := start(t, request(1)), t.Context()
	f.Clock.Step(2 * time.Hour)
	f.wantReport("expired", 0, 0, 0, 1)
	more := ledger.AmendMissionRequest{Mission: "survey", Needs: []ledger.MissionNeed{{Kind: "count", Subject: "more"}}}
	_, err := f.AmendMission(ctx, more)
	wantCode(t, err, "past-deadline")

	more.Time = time.Hour
	m, err := f.AmendMission(ctx, more)
	if err != nil || !m.Deadline.Equal(f.Clock.Now().Add(time.Hour)) {
		t.Fatalf("got %+v, %v", m, err)
	}
	f.wantReport("running", 0, 0, 0, 2)
	g, err := f.claim(ledger.ClaimRequest{})
	check(t, err)
	f.wantStatus(f.offer(g, "x"), "pending")
	resume := request(1)
	resume.Resume = true
	_, err = f.StartMission(ctx, resume)
	check(t, err)
	f.WantSound()
}

func TestVerifyRefusesAForgedAmendment(t *testing.T) {
	for fault, body := range map[string]mission.Amended{
		"no mission": {Mission: "m9", Ceiling: "60"}, "must add": {Mission: "m2"}, "only raise": {Mission: "m2", Ceiling: "40"},
		"a later time": {Mission: "m2", Deadline: rules.At(new(ledgertest.Clock).Now().Add(time.Minute))}, "must go on": {Mission: "m2", Needs: 1},
	} {
		f := start(t, request(1))
		f.Forge(body)
		f.WantFault(fault)
	}
}

func TestOneVoiceCannotHaveTwoSeats(t *testing.T) {
	_, err := ledgertest.New(t).StartMission(t.Context(), request(1, actor("bo"), actor("bo/2")))
	wantCode(t, err, "invalid")
}

func TestAVerifierThatWasOutvotedDoesNotUnmergeAResult(t *testing.T) {
	req := request(1, actor("bo"), actor("cy"), actor("dee"))
	req.Quorum = 2
	f := start(t, req)
	result := f.produce("n3", "x")
	f.vote("bo", result, false)
	f.vote("cy", result, true)
	f.vote("dee", result, true)
	f.wantReport("fulfilled", 1, 0, 0, 0)
	f.vote("cy", result, false)
	f.wantReport("fulfilled", 0, 0, 1, 0)
}

func TestAPassedResultIsFreeToBuildOnOnceItsMissionEnds(t *testing.T) {
	f := start(t, request(2))
	result := f.produce("n3", "x")
	f.judge(result)
	fork := ledger.ForkRequest{Artifact: result, Subjects: []string{"next"}}
	_, err := f.As("bo").Fork(t.Context(), fork)
	wantCode(t, err, "gated")
	f.judge(f.produce("n4", "y"))
	_, err = f.As("bo").Fork(t.Context(), fork)
	check(t, err)
}

func TestAWorkerCanPostFilesWithANeedThatJoins(t *testing.T) {
	f := start(t, request(1))
	req := ledger.PostNeedRequest{Kind: "count", Subject: "more", Files: []ledger.File{{Text: "words"}}, Token: f.By("bo").Take("n3").Token}
	if n, err := f.As("bo").PostNeed(t.Context(), req); err != nil || n.Mission != "m2" {
		t.Fatalf("got %+v, %v", n, err)
	}
	req.Token = ""
	_, err := f.As("bo/1").PostNeed(t.Context(), req)
	wantCode(t, err, "gated")
}
