package ledger_test

import (
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/ops/messages"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/mail"
	"github.com/record/record/ledger"
)

func TestMailReachesAnActorThatIsAway(t *testing.T) {
	l, ctx := ledgertest.New(t), t.Context()
	l.By("bo").Post("words")
	l.Clock.Step(5 * time.Minute)
	q, err := l.Ask(ctx, ledger.AskRequest{To: "bo", Text: "Ready?", By: time.Minute})
	ledgertest.Check(t, err)
	if who, err := l.Who(ctx, ledger.WhoRequest{}); err != nil || who.Items[0].Status != "present" || who.Items[1].Actor != "bo" || who.Items[1].Status != "away" {
		t.Fatalf("got %+v, %v", who, err)
	}
	l.Clock.Step(30 * 24 * time.Hour)
	if in, err := l.As("bo").Inbox(ctx, ledger.InboxRequest{}); err != nil || len(in.Items) != 1 || in.Items[0].Status != "overdue" {
		t.Fatalf("got %+v, %v", in, err)
	}
	_, err = l.As("cy").CheckIn(ctx, ledger.CheckInRequest{Read: []string{q.ID}})
	ledgertest.WantCode(t, err, "not-yours")
	if q, err = l.As("bo").Answer(ctx, ledger.AnswerRequest{ID: q.ID, Text: "yes"}); err != nil || q.Answer != "yes" || !q.Read {
		t.Fatalf("got %+v, %v", q, err)
	}
}

func TestADefaultThatIsRecordedOutlivesAClockSteppingBack(t *testing.T) {
	l, ctx := ledgertest.New(t), t.Context()
	q, err := l.Ask(ctx, ledger.AskRequest{To: ledger.Human, Text: "Drop v1?", Default: "keep it"})
	ledgertest.Check(t, err)
	l.Clock.Step(messages.DefaultAnswerWithin)
	if s, err := l.Status(ctx); err != nil || len(s.Questions) != 0 {
		t.Fatalf("got %+v, %v", s.Questions, err)
	}
	_, err = l.As("bo").CheckIn(ctx, ledger.CheckInRequest{})
	ledgertest.Check(t, err)
	l.Clock.Step(-time.Hour)
	q, err = l.As("pat").Answer(ctx, ledger.AnswerRequest{ID: q.ID, Text: "drop it"})
	if ledgertest.WantCode(t, err, "defaulted"); q.Answer != "keep it" || q.LateAnswer != "drop it" {
		t.Fatalf("got %+v", q)
	}
	if in, err := l.Inbox(ctx, ledger.InboxRequest{}); err != nil || len(in.Items) != 2 || in.Items[0].Kind != "default" || !in.Items[1].Late {
		t.Fatalf("got %+v, %v", in, err)
	}
	l.WantSound()
}

func TestStatusShowsANoteToPeopleUntilItIsRead(t *testing.T) {
	l, ctx := ledgertest.New(t), t.Context()
	_, err := l.Ask(ctx, ledger.AskRequest{To: ledger.Human, Text: "Drop v1?", Default: "keep it"})
	ledgertest.Check(t, err)
	note, err := l.Tell(ctx, ledger.TellRequest{To: ledger.Human, Text: "v2 is out"})
	ledgertest.Check(t, err)
	l.Clock.Step(messages.DefaultAnswerWithin)
	for _, want := range []int{1, 0} {
		if s, err := l.Status(ctx); err != nil || len(s.Questions) != want || want == 1 && s.Questions[0].ID != note.ID {
			t.Fatalf("got %+v, %v", s.Questions, err)
		}
		_, err = l.As("pat").CheckIn(ctx, ledger.CheckInRequest{Read: []string{note.ID}})
		ledgertest.Check(t, err)
	}
}

func TestVerifyRefusesForgedMail(t *testing.T) {
	for _, c := range []struct {
		after time.Duration
		body  rules.Body
		fault string
	}{
		{0, mail.Sent{To: "nobody", Text: "x"}, "knows no actor"},
		{0, mail.Sent{To: "ana", Text: " "}, "empty"},
		{0, mail.QuestionAsked{To: "human", Text: "x"}, "needs a default"},
		{0, mail.QuestionAsked{To: "human", Text: "x", Default: "y"}, "deadline"},
		{0, mail.QuestionDefaulted{Question: "q2"}, "default is due"},
		{0, mail.QuestionAnswered{Question: "q2", Text: "x", Late: true, Person: true}, "late exactly if"},
		{3 * time.Hour, mail.QuestionAnswered{Question: "q2", Text: "x", Person: true}, "late exactly if"},
		{0, mail.QuestionAnswered{Question: "q2", Text: "x"}, "to a person"},
		{0, mail.Read{Messages: []string{"q2", "q2"}}, "was read"},
	} {
		l := ledgertest.New(t)
		_, err := l.Ask(t.Context(), ledger.AskRequest{To: ledger.Human, Text: "Drop v1?", Default: "keep it"})
		ledgertest.Check(t, err)
		l.Clock.Step(c.after)
		l.Forge(c.body)
		l.WantFault(c.fault)
	}
}
