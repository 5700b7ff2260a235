package ledger_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/mail"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/ledger"
)

// A pact is the agreement g3, which ana has proposed to bo and accepted.
type pact struct {
	*ledgertest.Ledger
	t *testing.T
}

func twoSteps(term string) ledger.Plan {
	return ledger.Plan{Text: "rename, then logout", Window: time.Hour, OnLeaseExpiry: term, Commitments: []ledger.PlannedCommitment{
		{ID: "logout", Owner: "bo", Text: "add logout", DependsOn: []string{"rename"}}, {ID: "rename", Owner: "ana", Text: "rename Session"},
	}}
}

func offered(t *testing.T, term string) pact {
	l := ledgertest.New(t)
	_, err := l.As("bo").CheckIn(t.Context(), ledger.CheckInRequest{})
	ledgertest.Check(t, err)
	_, err = l.ProposeAgreement(t.Context(), ledger.ProposeAgreementRequest{With: []string{"bo"}, Plan: twoSteps(term), Accept: true})
	ledgertest.Check(t, err)
	return pact{l, t}
}

func agreed(t *testing.T, term string) pact {
	p := offered(t, term)
	ledgertest.Check(t, p.accept("bo", 1))
	return p
}

func (p pact) accept(actor string, version int) error {
	_, err := p.As(actor).AcceptAgreement(p.t.Context(), ledger.AcceptAgreementRequest{ID: "g3", Version: version})
	return err
}

func (p pact) deliver(actor, id string) error {
	_, err := p.As(actor).DeliverCommitment(p.t.Context(), ledger.DeliverCommitmentRequest{Commitment: id, Commit: strings.Repeat("a", 40), Branch: "main"})
	return err
}

func (p pact) amend(actor string, req ledger.AmendAgreementRequest) error {
	req.ID, req.Accept = "g3", true
	_, err := p.As(actor).AmendAgreement(p.t.Context(), req)
	return err
}

// want takes the statuses of the agreement and of its commitments.
func (p pact) want(statuses string) ledger.Agreement {
	p.t.Helper()
	g, err := p.GetAgreement(p.t.Context(), "g3")
	ledgertest.Check(p.t, err)
	got := g.Status
	for _, m := range g.Commitments {
		got += " " + m.Status
	}
	if got != statuses {
		p.t.Fatalf("got %s, want %s", got, statuses)
	}
	return g
}

func TestRecoverLetsAnyoneTakeOverWithNoPersonCalled(t *testing.T) {
	p := agreed(t, "recover")
	ledgertest.WantCode(t, p.deliver("bo", "rename"), "reserved")
	_, err := p.As("cy").Claim(t.Context(), ledger.ClaimRequest{})
	ledgertest.WantCode(t, err, "nothing-to-claim")

	p.Clock.Step(time.Hour)
	g := p.want("lapsed pending ready")
	if grant := p.By("bo").Take(""); grant.Need != g.Commitments[1].Need || !g.Commitments[1].Recovered {
		t.Fatalf("got %+v for %+v", grant, g)
	}
	ledgertest.Check(t, p.deliver("bo", "rename"))
	if s, err := p.Status(t.Context()); err != nil || len(s.Questions) != 0 || len(s.Agreements) != 1 {
		t.Fatalf("got %+v, %v", s, err)
	}

	// A new window reserves what is left again, and keeps what was delivered.
	p.By("cy").Take(g.Commitments[0].Need)
	ledgertest.Check(t, p.amend("bo", ledger.AmendAgreementRequest{Window: time.Hour}))
	ledgertest.Check(t, p.accept("ana", 2))
	p.want("active ready delivered")
	ledgertest.WantCode(t, p.deliver("cy", "logout"), "reserved")
	ledgertest.Check(t, p.deliver("bo", "logout"))
	p.Clock.Step(2 * time.Hour)
	p.want("completed delivered delivered")
	ledgertest.WantCode(t, p.amend("bo", ledger.AmendAgreementRequest{Window: time.Hour}), "completed")
	p.WantSound()
}

func TestReleaseWithdrawsWhatIsLeft(t *testing.T) {
	p := agreed(t, "release")
	old := p.want("active pending ready").Commitments[1].Need
	p.Clock.Step(time.Hour)
	p.want("lapsed withdrawn withdrawn")
	ledgertest.WantCode(t, p.deliver("ana", "rename"), "stopped")
	ledgertest.Check(t, p.amend("ana", ledger.AmendAgreementRequest{Window: time.Hour}))
	ledgertest.Check(t, p.accept("bo", 2))
	if g := p.want("active pending ready"); g.Commitments[1].Need == old || p.Need(old).Status != "stopped" {
		t.Fatalf("%s is %s, in %+v", old, p.Need(old).Status, g)
	}
	p.WantSound()
}

func TestWorkThatReleaseWithdrewIsKeptButNotAccepted(t *testing.T) {
	lapsedUnderAClaim := func() (pact, ledger.Grant) {
		p := agreed(t, "release")
		grant, err := p.Claim(t.Context(), ledger.ClaimRequest{Lease: 2 * time.Hour})
		ledgertest.Check(t, err)
		p.Clock.Step(time.Hour)
		return p, grant
	}
	p, grant := lapsedUnderAClaim()
	s, err := p.Submit(t.Context(), ledger.SubmitRequest{Need: grant.Need, Token: grant.Token, Files: []ledger.File{{Text: "late"}}})
	if ledgertest.WantCode(t, err, "stopped"); len(s.Artifacts) != 1 {
		t.Fatalf("got %+v", s)
	}
	p.want("lapsed withdrawn withdrawn")
	p.WantSound()

	p, grant = lapsedUnderAClaim()
	p.Forge(work.ArtifactSubmitted{Status: work.Accepted, Record: artifact.Record{
		Need: grant.Need, Claim: grant.ID, TokenHash: work.HashToken(grant.Token), Content: s.Artifacts[0].Content,
	}})
	p.WantFault("was withdrawn")
}

func TestARunningAgreementIsNotLostBehindNewerOnes(t *testing.T) {
	p, ctx := agreed(t, "recover"), t.Context()
	brief := twoSteps("recover")
	brief.Window, brief.Commitments = time.Minute, []ledger.PlannedCommitment{{ID: "other", Owner: "bo", Text: "x"}}
	for range 101 {
		_, err := p.ProposeAgreement(ctx, ledger.ProposeAgreementRequest{With: []string{"bo"}, Plan: brief})
		ledgertest.Check(t, err)
	}
	p.Clock.Step(time.Minute)
	if s, err := p.Status(ctx); err != nil || len(s.Agreements) != 1 {
		t.Fatalf("got %+v, %v", s.Agreements, err)
	}
	for actor, want := range map[string]int{"ana": 1, "cy": 0} {
		if b, err := p.As(actor).Brief(ctx); err != nil || len(b.Commitments.Items) != want {
			t.Fatalf("%s got %+v, %v", actor, b.Commitments, err)
		}
	}
	ledgertest.Check(t, p.deliver("ana", "rename"))
}

func TestEscalateAsksAPersonAndHaltsNothing(t *testing.T) {
	p, ctx := agreed(t, "escalate"), t.Context()
	p.Clock.Step(time.Hour)
	ledgertest.WantCode(t, p.deliver("bo", "rename"), "reserved")
	ledgertest.Check(t, p.deliver("ana", "rename"))
	s, err := p.Status(ctx)
	if err != nil || len(s.Questions) != 1 || s.Questions[0].About != "g3" {
		t.Fatalf("got %+v, %v", s.Questions, err)
	}
	_, err = p.As("pat").Answer(ctx, ledger.AnswerRequest{ID: s.Questions[0].ID, Text: "take another hour"})
	ledgertest.Check(t, err)
	for _, party := range []string{"ana", "bo"} {
		if in, err := p.As(party).Inbox(ctx, ledger.InboxRequest{All: true}); err != nil || !strings.Contains(in.Items[0].Text, "another hour") {
			t.Fatalf("%s got %+v, %v", party, in, err)
		}
	}
	p.WantSound()
}

func TestOnePartyCannotVoidOrProlongWhatAllAccepted(t *testing.T) {
	p, ctx := agreed(t, "recover"), t.Context()
	_, err := p.DeclineAgreement(ctx, ledger.DeclineAgreementRequest{ID: "g3"})
	ledgertest.WantCode(t, err, "active")
	ledgertest.Check(t, p.amend("ana", ledger.AmendAgreementRequest{Window: 9 * time.Hour}))
	_, err = p.As("bo").DeclineAgreement(ctx, ledger.DeclineAgreementRequest{ID: "g3", Reason: "too long"})
	ledgertest.Check(t, err)
	ledgertest.WantCode(t, p.accept("bo", 2), "declined")
	if g := p.want("declined proposed proposed"); g.InForce.Status != "active" {
		t.Fatalf("got %+v", g.InForce)
	}
	p.Clock.Step(time.Hour)
	ledgertest.Check(t, p.deliver("bo", "rename"))
	p.WantSound()
}

func TestAnAgreedAmendmentKeepsTheNeedsThatStillFit(t *testing.T) {
	p := agreed(t, "recover")
	before := p.want("active pending ready").Commitments
	p.Take(before[1].Need)
	plan := twoSteps("recover")
	plan.Commitments[0].DependsOn = nil
	ledgertest.Check(t, p.amend("bo", ledger.AmendAgreementRequest{Plan: &plan}))
	ledgertest.Check(t, p.accept("ana", 2))
	if after := p.want("active ready claimed").Commitments; after[1].Need != before[1].Need || p.Need(before[0].Need).Status != "stopped" {
		t.Fatalf("from %+v to %+v", before, after)
	}
	p.WantSound()
}

func TestAgreementRefusals(t *testing.T) {
	p := offered(t, "recover")
	ledgertest.WantCode(t, p.accept("cy", 1), "not-a-party")
	ledgertest.WantCode(t, p.accept("bo", 2), "stale-version")
	ledgertest.WantCode(t, p.accept("bo", 0), "invalid")
	ledgertest.WantCode(t, p.deliver("ana", "rename"), "not-agreed")
	ledgertest.WantCode(t, p.deliver("ana", "g3/other"), "not-found")
	ledgertest.WantCode(t, p.amend("bo", ledger.AmendAgreementRequest{Window: time.Hour, Version: 7}), "stale-version")
	_, err := p.ProposeAgreement(t.Context(), ledger.ProposeAgreementRequest{With: []string{"nobody"}, Plan: twoSteps("recover")})
	ledgertest.WantCode(t, err, "unknown-actor")
	for words, spoil := range map[string]func(*ledger.Plan){
		"logout -> rename -> logout": func(p *ledger.Plan) { p.Commitments[1].DependsOn = []string{"logout"} },
		"rename -> rename":           func(p *ledger.Plan) { p.Commitments[1].DependsOn = []string{"rename"} },
		"no commitment of the plan":  func(p *ledger.Plan) { p.Commitments[1].ID = "other" },
		"two commitments":            func(p *ledger.Plan) { p.Commitments[1].ID = "Logout" },
		"letters, digits":            func(p *ledger.Plan) { p.Commitments[0].ID = "a/b" },
		"one of the parties":         func(p *ledger.Plan) { p.Commitments[0].Owner = "cy" },
		"logout has no text":         func(p *ledger.Plan) { p.Commitments[0].Text = "" },
		"from 1 to 200":              func(p *ledger.Plan) { p.Commitments = nil },
		"needs a window":             func(p *ledger.Plan) { p.Window = 0 },
		"on_lease_expiry must":       func(p *ledger.Plan) { p.OnLeaseExpiry = "" },
		"plan has no text":           func(p *ledger.Plan) { p.Text = " " },
	} {
		plan := twoSteps("recover")
		spoil(&plan)
		if err := p.amend("bo", ledger.AmendAgreementRequest{Plan: &plan}); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}

	ledgertest.Check(t, p.accept("bo", 1))
	_, err = p.DeliverCommitment(t.Context(), ledger.DeliverCommitmentRequest{Commitment: "rename", Commit: strings.Repeat("a", 40), Branch: "other"})
	ledgertest.WantCode(t, err, "not-on-branch")
	second, err := p.ProposeAgreement(t.Context(), ledger.ProposeAgreementRequest{With: []string{"bo"}, Plan: twoSteps("recover"), Accept: true})
	ledgertest.Check(t, err)
	_, err = p.As("bo").AcceptAgreement(t.Context(), ledger.AcceptAgreementRequest{ID: second.ID, Version: 1})
	ledgertest.Check(t, err)
	ledgertest.WantCode(t, p.deliver("ana", "rename"), "ambiguous")
}

func TestAnAcceptanceThatRacesAnAmendmentBindsOnlyWhatWasRead(t *testing.T) {
	for range 5 {
		p := offered(t, "recover")
		other, accepted := pact{p.Another(), t}, error(nil)
		var both sync.WaitGroup
		both.Go(func() { accepted = other.accept("bo", 1) })
		amended := p.amend("ana", ledger.AmendAgreementRequest{Window: 9 * time.Hour})
		both.Wait()
		if g := p.want("proposed proposed proposed"); amended != nil || (g.InForce != nil) != (accepted == nil) {
			t.Fatalf("got %+v after %v and %v", g, accepted, amended)
		}
	}
}

func TestVerifyRefusesForgedAgreements(t *testing.T) {
	need := func(subject string, after ...string) rules.Body {
		return work.NeedPosted{Kind: agreement.NeedKind, Subject: subject, Urgency: 3, Attempts: 3, After: after}
	}
	last := agreement.Acceptance{Agreement: "g3", Version: 1, Needs: map[string]string{"rename": "n6", "logout": "n7"}}
	lapse := agreement.Lapse{Agreement: "g3", Version: 1}
	for _, c := range []struct {
		after  time.Duration
		bodies []rules.Body
		fault  string
	}{
		{0, []rules.Body{agreement.Acceptance{Agreement: "g3", Version: 1}}, "one need for each"},
		{0, []rules.Body{need("rename Session"), need("add logout"), last}, "not the need for"},
		{0, []rules.Body{need("rename Session"), need("add logout", "n6"), need("x"), last}, "just before"},
		{time.Hour, []rules.Body{need("rename Session"), need("add logout", "n6"), last}, "lapsed"},
		{0, []rules.Body{lapse}, "overdue"},
		{time.Hour, []rules.Body{lapse}, "must go on with question.asked"},
		{time.Hour, []rules.Body{lapse, mail.QuestionAsked{To: "ana", Text: "x"}}, "about it to human"},
		{0, []rules.Body{agreement.Completion{Agreement: "g3"}}, "last commitment"},
	} {
		p := offered(t, "escalate")
		p.Clock.Step(c.after)
		p.By("bo").Forge(c.bodies...)
		p.WantFault(c.fault)
	}
}
