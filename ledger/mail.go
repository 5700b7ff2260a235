package ledger

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/mail"
	"github.com/record/record/internal/rules/state"
)

// Human is the addressee that stands for whichever person reads that inbox.
const Human = mail.Human

// DefaultAnswerWithin is the deadline of a question that has a default and names none.
const DefaultAnswerWithin = 2 * time.Hour

func addressee(v *rules.View, name string) string {
	if strings.EqualFold(strings.TrimSpace(name), Human) {
		return Human
	}
	return actor.Resolve(v, name)
}

// TellRequest is a message that wants no answer.
type TellRequest struct {
	To   string `json:"to"` // an actor, or "human"
	Text string `json:"text"`
}

var tellMail = declare(operation[TellRequest, Message]{
	name: "tell", summary: "Send an actor, or human, a message that wants no answer.", access: WriteAccess,
	plan: func(w writing, req TellRequest) error {
		return w.Emit(mail.Sent{To: addressee(&w.View, req.To), Text: req.Text})
	},
	reply: func(v *rules.View, _ TellRequest, events []rules.Event) (Message, error) {
		e, _ := last[mail.Sent](events)
		return messageByID(v, state.MakeID('t', e.Seq))
	},
})

// Tell sends a message to a known actor, or to [Human].
func (l *Ledger) Tell(ctx context.Context, req TellRequest) (Message, error) {
	return tellMail.call(ctx, l, req)
}

// AskRequest is a question.
type AskRequest struct {
	To      string        `json:"to"` // an actor, or "human"
	Text    string        `json:"text"`
	Default string        `json:"default,omitzero"` // stands at the deadline; a question to a person needs one
	By      time.Duration `json:"by,omitzero"`      // the deadline, from now; see [DefaultAnswerWithin]
}

var askQuestion = declare(operation[AskRequest, Message]{
	name: "ask", summary: "Ask an actor or human, and go on working. For human give a default, which stands at the deadline.", access: WriteAccess,
	plan: func(w writing, req AskRequest) error {
		q := mail.QuestionAsked{To: addressee(&w.View, req.To), Text: req.Text, Default: req.Default}
		if req.By != 0 || req.Default != "" {
			q.By = w.Now.Add(cmp.Or(req.By, DefaultAnswerWithin))
		}
		return w.Emit(q)
	},
	reply: func(v *rules.View, _ AskRequest, events []rules.Event) (Message, error) {
		e, _ := last[mail.QuestionAsked](events)
		return messageByID(v, state.MakeID('q', e.Seq))
	},
})

// Ask puts a question, and returns at once. The answer, or word of the default, comes as mail.
func (l *Ledger) Ask(ctx context.Context, req AskRequest) (Message, error) {
	return askQuestion.call(ctx, l, req)
}

// AnswerRequest answers a question.
type AnswerRequest struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

var answerQuestion = declare(operation[AnswerRequest, Message]{
	name: "answer", summary: "Answer a question that was put to you.", access: WriteAccess,
	plan: planAnswer,
	reply: func(v *rules.View, req AnswerRequest, _ []rules.Event) (Message, error) {
		return messageByID(v, req.ID)
	},
	refusal: func(q Message) error {
		if q.Status != mail.Defaulted {
			return nil
		}
		return &Error{Class: Refused, Code: q.Status, Message: fmt.Sprintf(
			"the default of %s has stood since %s: %.200q; your answer is kept, and goes to %s as a late one", q.ID, rules.At(q.Deadline), q.Default, q.From)}
	},
})

// Answer answers a question, and returns it. After the default has come to stand the answer is kept
// and passed on all the same, beside an error with the code "defaulted".
func (l *Ledger) Answer(ctx context.Context, req AnswerRequest) (Message, error) {
	return answerQuestion.call(ctx, l, req)
}

func planAnswer(w writing, req AnswerRequest) error {
	q, err := mail.Get(&w.View, cleanID(req.ID))
	if err == nil && mail.Unrecorded(&w.View, q.ID) {
		err = w.Emit(mail.QuestionDefaulted{Question: q.ID})
	}
	if err == nil {
		err = w.Emit(mail.QuestionAnswered{Question: q.ID, Text: req.Text, Late: q.Status == mail.Defaulted})
	}
	if err != nil {
		return err
	}
	// An escalation is asked in the name of whoever saw the lapse, and concerns all parties.
	g, _ := agreement.Stored(&w.View, q.About)
	return tellParties(w, g, q.From, "%s about the lapse of %s has the answer: %.2000s", q.ID, g.ID, req.Text)
}
