package rulebook

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/gate"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/amount"
)

var noon = time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)

// A history is a ledger that starts in format 1, which nothing but a replay writes.
type history struct {
	*rules.View
	t *testing.T
}

func oldHistory(t *testing.T) history {
	h := history{&rules.View{State: state.New(nil), Now: rules.At(noon)}, t}
	h.must("ana", rules.LedgerCreated{Format: 1, ID: "old", Pressure: rules.ByUrgency})
	return h
}

func (h history) try(by rules.Author, body rules.Body) string {
	encoded, _ := json.Marshal(body)
	_, more := body.(mission.Started)
	e := chain.Event{Time: noon, Actor: by.Actor, Voice: by.Vouched, Type: body.EventType(), More: more, Body: encoded}
	e.Seq = rules.Head(h.State).Seq + 1
	decoded, err := Decode(e)
	if err == nil {
		err = Apply(h.State, decoded)
	}
	return codeOf(err)
}

func (h history) want(code, actor string, body rules.Body) {
	h.t.Helper()
	if got := h.try(rules.Author{Actor: actor}, body); got != code {
		h.t.Fatalf("%+v by %s: got %s, want %s", body, actor, got, code)
	}
}

// must returns the number in the ids of what the event made.
func (h history) must(actor string, body rules.Body) string {
	h.t.Helper()
	h.want("admitted", actor, body)
	return fmt.Sprint(rules.Head(h.State).Seq)
}

func (h history) post(mission string, after ...string) string {
	return "n" + h.must("ana", work.NeedPosted{Kind: "count", Subject: "wells", Urgency: 3, Attempts: 3, Mission: mission, After: after})
}

func (h history) claim(actor, need string) work.Proof {
	n, _ := work.GetNeed(h.View, need)
	granted := work.ClaimGranted{Need: need, TokenHash: work.HashToken(fmt.Sprint(rules.Head(h.State).Seq)), Expires: h.Now.Add(time.Minute), Contest: n.Answered()}
	if n.Mission != "" {
		granted.Reserve = "10"
	}
	return work.Proof{Claim: "c" + h.must(actor, granted), TokenHash: granted.TokenHash}
}

func (h history) submit(actor, need, text string, cost amount.Amount, parents ...string) string {
	h.t.Helper()
	proof := h.claim(actor, need)
	k, _ := work.GetClaim(h.View, proof.Claim)
	n, _ := work.GetNeed(h.View, need)
	content := artifact.Content{Digest: work.HashToken(text), SHA256: work.HashToken(text), Size: 3}
	return "a" + h.must(actor, work.ArtifactSubmitted{
		Record: artifact.Record{Need: need, Claim: k.ID, TokenHash: proof.TokenHash, Content: content, Parents: parents}, Status: work.Judge(k, n, actor, ""), Cost: cost,
	})
}

func about(id string) contest.Verdict { return contest.Verdict{Artifact: id, Source: "s", Reason: "r"} }

func TestAnUpgradeLetsOldMarksReachAsFarAsNewOnes(t *testing.T) {
	h := oldHistory(t)
	need, other := h.post(""), h.post("")
	waiting, vetoed := h.post("", need), h.submit("ana", need, "412", "")
	h.must("ben", contest.ArtifactVetoed{Verdict: about(vetoed)})
	again, lost, won := h.submit("ana", need, "412", ""), h.submit("ana", other, "1", ""), h.submit("ben", other, "2", "")
	h.must("ana/2", contest.ArtifactDisputed{Verdict: about(lost)})
	h.must("cy", contest.NeedResolved{Need: other, Pick: won, Reason: "r"})
	copied, _ := work.GetArtifact(h.View, h.submit("ana", h.post(""), "1", "", lost))
	h.must("ben", contest.NeedHeld{Need: other, Reason: "r", Until: h.Now.Add(time.Hour)})
	h.want("held", "cy", contest.ArtifactVetoed{Verdict: about(won)})

	for _, upgraded := range []bool{false, true} {
		if upgraded {
			h.must("ana", rules.LedgerUpgraded{Format: 2})
		}
		n, _ := work.GetNeed(h.View, need)
		next, _ := work.GetNeed(h.View, waiting)
		held, _ := work.GetArtifact(h.View, won)
		got := []bool{
			contest.MarksOf(h.View, again).Vetoed(), n.Status == work.Vetoed, next.Waits == 1,
			contest.MarksOf(h.View, copied.ID).Disputed(), contest.Contested(h.View, copied), contest.Held(h.View, held),
		}
		if slices.Contains(got, !upgraded) {
			t.Errorf("upgraded: %t, but got %v", upgraded, got)
		}
	}
	h.must("cy", contest.ArtifactVetoed{Verdict: about(won)})
}

func TestAnUpgradePutsAMissionUnderTheNewRules(t *testing.T) {
	h := oldHistory(t)
	id := "m" + h.must("ana", mission.Started{
		Name: "survey", Budget: mission.Budget{Ceiling: "100", Reserve: "10"}, Deadline: h.Now.Add(time.Hour), Attempts: 3, Needs: 1,
		Gate: gate.Gate{Verifiers: []gate.Verifier{{Builtin: gate.Output}, {Name: "sceptic", Actor: "ben"}}, Quorum: 1},
	})
	need := h.post(id)
	rejected := h.submit("cy", need, "x", "25")
	built := h.submit("cy", h.post(""), "y", "", rejected)
	h.must("ana", mission.Judged{Result: rejected, Status: work.Rejected})
	live := h.claim("cy", need)
	if contest.MarksOf(h.View, built).Tainted() {
		t.Error("format 1 tainted work on a rejected result")
	}
	before := h.Savepoint()
	h.must("ana", rules.LedgerUpgraded{Format: 2})
	h.must("cy", work.ClaimReleased{Claim: live.Claim, TokenHash: live.TokenHash, Cost: "1000"})
	if m, _ := mission.Missions.Get(h.State, state.ID(id)); m.Charged != "35" || !contest.MarksOf(h.View, built).Tainted() {
		t.Errorf("%s is charged, want 25 in full and 10 of 1000; the marks are %+v", m.Charged, contest.MarksOf(h.View, built))
	}

	for producer, judged := range map[string]mission.Judged{"ben/1": {}, "cy": {Blank: true}} {
		h.Rollback(before)
		h.must("cy", work.ClaimReleased{Claim: live.Claim, TokenHash: live.TokenHash})
		judged.Result, judged.Status = h.submit(producer, need, "   ", "1"), work.Rejected
		h.must("ana", rules.LedgerUpgraded{Format: 2})
		h.must("ana", judged)
	}
	h.want("invalid", "ana", mission.Judged{Result: h.submit("cy", need, "x", "1"), Blank: true, Status: work.Rejected})
}

func TestAVoiceIsTheNameThatAKeyWasGrantedTo(t *testing.T) {
	h := oldHistory(t)
	old, keyed := h.submit("ana/east", h.post(""), "412", ""), rules.Author{Actor: "ana/west", Vouched: "ana"}
	codes := []string{h.try(keyed, contest.ArtifactVetoed{Verdict: about(old)})}
	h.must("ana", rules.LedgerUpgraded{Format: 2})
	for _, by := range []rules.Author{keyed, {Actor: "ana/east/7"}, {Actor: "ana/west"}, {Actor: "ana/west", Vouched: "ana/west"}, {Actor: "ben", Vouched: "cy"}} {
		codes = append(codes, h.try(by, contest.ArtifactConfirmed{Verdict: about(old)}))
	}
	if want := []string{"needs-upgrade", "own-result", "own-result", "admitted", "admitted", "invalid"}; !slices.Equal(codes, want) {
		t.Errorf("got %q, want %q", codes, want)
	}
	for name, voice := range map[string]string{"ana/12/3": "ana", "ana/east/1": "ana/east", "ana/1a": "ana/1a", "/1": "/1", "ana/": "ana/", "7": "7"} {
		if got := rules.VoiceOf(name); got != voice {
			t.Errorf("the voice of %q is %q, want %q", name, got, voice)
		}
	}
}
