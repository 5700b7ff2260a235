package agreement_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/mail"
	"github.com/record/record/internal/rules/work"
)

const window = time.Minute

var oldCommit, newCommit = strings.Repeat("a", 40), strings.Repeat("b", 40)

var start = rules.At(new(ledgertest.Clock).Now())

func plan(term string) agreement.Plan {
	return agreement.Plan{
		Text: "rename the column", TargetBranch: "main", OnLeaseExpiry: term, Expires: start.Add(window),
		Commitments: []agreement.Commitment{{ID: "schema", Owner: "ana", Text: "change the schema", Base: []string{oldCommit}}},
	}
}

// acquainted returns a ledger that knows ana and ben, and whose next event is the third.
func acquainted(t *testing.T) *ledgertest.Ledger {
	l := ledgertest.New(t)
	l.By("ben").Forge(actor.Seen{})
	return l
}

func want(l *ledgertest.Ledger, fault string) {
	if fault == "" {
		l.WantSound()
	} else {
		l.WantFault(fault)
	}
}

func TestVerifyRefusesForgedProposals(t *testing.T) {
	type proposal = agreement.Proposal
	for fault, change := range map[string]func(*proposal){
		"":                        func(*proposal) {},
		"with 1 to 31 other":      func(b *proposal) { b.With = nil },
		"is a party twice":        func(b *proposal) { b.With = []string{"ben", "ana"} },
		`no actor "cy"`:           func(b *proposal) { b.With = []string{"cy"} },
		"the plan has no text":    func(b *proposal) { b.Plan.Text = " " },
		"needs a window":          func(b *proposal) { b.Plan.Expires = start },
		"on_lease_expiry must be": func(b *proposal) { b.Plan.OnLeaseExpiry = "forget" },
		"target branch":           func(b *proposal) { b.Plan.TargetBranch = "" },
		"commitments, not 0":      func(b *proposal) { b.Plan.Commitments = nil },
		"commitments, not 201":    func(b *proposal) { b.Plan.Commitments = slices.Repeat(b.Plan.Commitments, 201) },
		"two commitments have":    func(b *proposal) { b.Plan.Commitments = slices.Repeat(b.Plan.Commitments, 2) },
		"the commitment id":       func(b *proposal) { b.Plan.Commitments[0].ID = "a/b" },
		"schema has no text":      func(b *proposal) { b.Plan.Commitments[0].Text = " " },
		"one of the parties":      func(b *proposal) { b.Plan.Commitments[0].Owner = "cy" },
		"a dependency twice":      func(b *proposal) { b.Plan.Commitments[0].DependsOn = []string{"x", "x"} },
		"is no commitment":        func(b *proposal) { b.Plan.Commitments[0].DependsOn = []string{"x"} },
		"has a cycle":             func(b *proposal) { b.Plan.Commitments[0].DependsOn = []string{"schema"} },
	} {
		t.Run(fault, func(t *testing.T) {
			l, b := acquainted(t), proposal{With: []string{"ben"}, Plan: plan(agreement.Recover)}
			change(&b)
			l.Forge(b)
			want(l, fault)
		})
	}
}

// A scene has g3 on offer, which ben has accepted and ana has not. Its next event is the fifth.
type scene struct{ *ledgertest.Ledger }

var (
	schemaNeed = work.NeedPosted{Kind: agreement.NeedKind, Subject: "change the schema", Urgency: 3, Attempts: 3}
	otherNeed  = work.NeedPosted{Kind: agreement.NeedKind, Subject: "something else", Urgency: 3, Attempts: 3}
	lapse      = agreement.Lapse{Agreement: "g3", Version: 1}
	completion = agreement.Completion{Agreement: "g3"}
	refusal    = agreement.Refusal{Agreement: "g3", Version: 1}
	amendment  = agreement.Amendment{Agreement: "g3", Replaces: 1, Plan: plan(agreement.Recover)}
)

// acceptance names a need for the commitment, unless need is empty.
func acceptance(version int, need string) agreement.Acceptance {
	b := agreement.Acceptance{Agreement: "g3", Version: version}
	if need != "" {
		b.Needs = map[string]string{"schema": need}
	}
	return b
}

func (s scene) bind()    { s.Forge(schemaNeed, acceptance(1, "n5")) }
func (s scene) deliver() { s.submit(0, newCommit, "main") }
func (s scene) expire()  { s.Clock.Step(window) }

func (s scene) submitLate() { s.submit(window, newCommit, "main") }

// submit forges a result under a live claim, after some time.
func (s scene) submit(after time.Duration, commit, branch string) {
	s.bind()
	grant := s.Take("n5")
	content := s.Fulfil(s.Take(s.Post("some bytes")), "done").Content
	s.Clock.Step(after)
	s.Forge(work.ArtifactSubmitted{
		Status: work.Accepted, Record: artifact.Record{Need: "n5", Claim: grant.ID, TokenHash: work.HashToken(grant.Token), Content: content},
		Provenance: work.Provenance{Attrs: map[string]string{agreement.AttrCommit: commit, agreement.AttrBranch: branch}},
	})
}

func question(to, about string) mail.QuestionAsked {
	return mail.QuestionAsked{To: to, About: about, Text: "what now?", Default: "wait", By: start.Add(time.Hour)}
}

func TestVerifyRefusesForgedDealings(t *testing.T) {
	const recovers, releases, escalates = agreement.Recover, agreement.Release, agreement.Escalate
	for _, c := range []struct {
		fault, term string
		forge       func(scene)
	}{
		{"", recovers, func(s scene) { s.deliver(); s.Forge(completion) }},
		{"", recovers, scene.submitLate},
		{"", escalates, func(s scene) { s.expire(); s.Forge(lapse, question(mail.Human, "g3")) }},

		{`no agreement "g99"`, recovers, func(s scene) { s.Forge(agreement.Refusal{Agreement: "g99", Version: 1}) }},
		{"cy is no party", recovers, func(s scene) { s.By("cy").Forge(refusal) }},
		{"not at version 1", recovers, func(s scene) { s.Forge(amendment, refusal) }},
		{"is declined already", recovers, func(s scene) { s.Forge(refusal, schemaNeed, acceptance(1, "n6")) }},
		{"the window of g3 lapsed at", recovers, func(s scene) { s.expire(); s.bind() }},
		{"ben has accepted version 1", recovers, func(s scene) { s.By("ben").Forge(schemaNeed, acceptance(1, "n5")) }},
		{"g3 is completed", recovers, func(s scene) { s.deliver(); s.Forge(amendment) }},

		{"only when every party has accepted", recovers, func(s scene) { s.Forge(amendment, schemaNeed, acceptance(2, "n6")) }},
		{"one need for each commitment", recovers, func(s scene) { s.Forge(acceptance(1, "")) }},
		{"n5 is not the need", recovers, func(s scene) { s.Forge(otherNeed, acceptance(1, "n5")) }},
		{"n5 is not the need", recovers, func(s scene) { s.By("ben").Forge(schemaNeed); s.Forge(acceptance(1, "n5")) }},
		{"just before the acceptance", recovers, func(s scene) { s.Forge(schemaNeed, otherNeed, acceptance(1, "n5")) }},
		{"n9 is not the need", recovers, func(s scene) {
			s.bind()
			s.By("ben").Forge(amendment, acceptance(2, ""))
			s.Forge(schemaNeed, acceptance(2, "n9"))
		}},

		{"no window that is overdue", recovers, func(s scene) { s.Forge(lapse) }},
		{"no window that is overdue", recovers, func(s scene) { s.expire(); s.Forge(lapse, lapse) }},
		{"no window that is overdue", recovers, func(s scene) { s.deliver(); s.expire(); s.Forge(lapse) }},
		{"must go on with question.asked", escalates, func(s scene) { s.expire(); s.Forge(lapse) }},
		{"a question about it to human", escalates, func(s scene) { s.expire(); s.Forge(lapse, question("ben", "g3")) }},
		{"a question about it to human", escalates, func(s scene) { s.expire(); s.Forge(lapse, question(mail.Human, "")) }},
		{"n5 was withdrawn", releases, scene.submitLate},
		{"whose only result is a commit", recovers, func(s scene) { s.submit(0, "", "main") }},
		{"whose only result is a commit", recovers, func(s scene) { s.submit(0, newCommit, "topic") }},
		{"it is no new work", recovers, func(s scene) { s.submit(0, oldCommit, "main") }},
		{"its last commitment delivered", recovers, func(s scene) { s.bind(); s.Forge(completion) }},
		{"its last commitment delivered", recovers, func(s scene) { s.deliver(); s.Forge(completion, completion) }},
	} {
		t.Run(fmt.Sprint(c.term, " ", c.fault), func(t *testing.T) {
			l := acquainted(t)
			l.By("ben").Forge(agreement.Proposal{With: []string{"ana"}, Plan: plan(c.term)}, acceptance(1, ""))
			c.forge(scene{l})
			want(l, c.fault)
		})
	}
}
