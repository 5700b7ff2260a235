package mail_test

import (
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/mail"
)

func TestVerifyRefusesForgedMail(t *testing.T) {
	start := rules.At(new(ledgertest.Clock).Now())
	now := start.Add(time.Minute)
	type change = []rules.Body
	for _, c := range []struct {
		fault, actor string
		bodies       change
	}{
		{"", "ben", change{mail.Read{Messages: []string{"t3", "q4"}}, mail.QuestionAnswered{Question: "q4", Text: "yes"}}},
		{"", "ben", change{mail.QuestionDefaulted{Question: "q5"}, mail.QuestionAnswered{Question: "q5", Text: "no", Late: true}}},

		{"the text is empty", "ana", change{mail.Sent{To: "ben", Text: " "}}},
		{`no actor "cy"`, "ana", change{mail.Sent{To: "cy", Text: "hello"}}},
		{`no actor "cy"`, "ana", change{mail.QuestionAsked{To: "cy", Text: "why?"}}},
		{"needs a default", "ana", change{mail.QuestionAsked{To: mail.Human, Text: "why?"}}},
		{"the deadline must be", "ana", change{mail.QuestionAsked{To: "ben", Text: "why?", Default: "go on"}}},
		{"the deadline must be", "ana", change{mail.QuestionAsked{To: "ben", Text: "why?", By: now}}},
		{"the deadline must be", "ana", change{mail.QuestionAsked{To: "ben", Text: "why?", By: now.Add(367 * 24 * time.Hour)}}},

		{"must name a message", "ben", change{mail.Read{}}},
		{`no question or message "t99"`, "ben", change{mail.Read{Messages: []string{"t99"}}}},
		{"is for ben, not for ana", "ana", change{mail.Read{Messages: []string{"t3"}}}},
		{"t3 was read at", "ben", change{mail.Read{Messages: []string{"t3", "t3"}}}},

		{"is for ben, not for ana", "ana", change{mail.QuestionAnswered{Question: "q4", Text: "yes"}}},
		{"t3 is no question", "ben", change{mail.QuestionAnswered{Question: "t3", Text: "yes"}}},
		{"the answer is empty", "ben", change{mail.QuestionAnswered{Question: "q4", Text: " "}}},
		{"has its answer already", "ben", change{mail.QuestionAnswered{Question: "q4", Text: "yes"}, mail.QuestionAnswered{Question: "q4", Text: "no"}}},
		{"is late exactly if", "ben", change{mail.QuestionAnswered{Question: "q4", Text: "yes", Late: true}}},
		{"is late exactly if", "ben", change{mail.QuestionAnswered{Question: "q5", Text: "yes"}}},
		{"is late exactly if", "ben", change{mail.QuestionDefaulted{Question: "q5"}, mail.QuestionAnswered{Question: "q5", Text: "yes"}}},

		{"whose default is due", "ana", change{mail.QuestionDefaulted{Question: "q4"}}},
		{"whose default is due", "ana", change{mail.QuestionDefaulted{Question: "q5"}, mail.QuestionDefaulted{Question: "q5"}}},
	} {
		t.Run(c.fault, func(t *testing.T) {
			// Ben has the note t3, the open question q4, and q5, whose default is due.
			l := ledgertest.New(t)
			l.By("ben").Forge(actor.Seen{})
			l.Forge(mail.Sent{To: "ben", Text: "hello"},
				mail.QuestionAsked{To: "ben", Text: "rename it?", Default: "no", By: start.Add(time.Hour)},
				mail.QuestionAsked{To: "ben", Text: "delete it?", Default: "no", By: now})
			l.Clock.Step(time.Minute)
			if l.By(c.actor).Forge(c.bodies...); c.fault == "" {
				l.WantSound()
			} else {
				l.WantFault(c.fault)
			}
		})
	}
}

func TestAnUnknownMessageIsNotFound(t *testing.T) {
	_, err := ledgertest.New(t).GetMessage(t.Context(), "q99")
	ledgertest.WantCode(t, err, "not-found")
}
