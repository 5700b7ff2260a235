package messages

import (
	"cmp"
	"fmt"
	"time"

	"github.com/record/record/internal/ops/due"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/mail"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/text/apierr"
)

// DefaultAnswerWithin is the deadline of a question that has a default and names none.
const DefaultAnswerWithin = 2 * time.Hour

// TellRequest is a message that wants no answer.
type TellRequest struct {
	To   string `json:"to"` // an actor, or "human"
	Text string `json:"text"`
}

var Tell = op.Def[TellRequest, Message]{
	Name: "tell", Summary: "Send an actor, or human, a message that wants no answer.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req TellRequest) error {
		return w.Emit(mail.Sent{To: records.Addressee(&w.View, req.To), Text: req.Text})
	},
	Reply: func(v *rules.View, _ TellRequest, events []rules.Event) (Message, error) {
		e, _ := op.Last[mail.Sent](events)
		return messageByID(v, state.MakeID('t', e.Seq))
	},
}

// AskRequest is a question.
type AskRequest struct {
	To      string        `json:"to"` // an actor, or "human"
	Text    string        `json:"text"`
	Default string        `json:"default,omitzero"` // stands at the deadline; a question to a person needs one
	By      time.Duration `json:"by,omitzero"`      // the deadline, from now; see [DefaultAnswerWithin]
}

var Ask = op.Def[AskRequest, Message]{
	Name: "ask", Summary: "Ask an actor or human, and go on working. For human give a default, which stands at the deadline.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req AskRequest) error {
		q := mail.QuestionAsked{To: records.Addressee(&w.View, req.To), Text: req.Text, Default: req.Default}
		if req.By != 0 || req.Default != "" {
			q.By = w.Now.Add(cmp.Or(req.By, DefaultAnswerWithin))
		}
		return w.Emit(q)
	},
	Reply: func(v *rules.View, _ AskRequest, events []rules.Event) (Message, error) {
		e, _ := op.Last[mail.QuestionAsked](events)
		return messageByID(v, state.MakeID('q', e.Seq))
	},
}

// AnswerRequest answers a question.
type AnswerRequest struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// Person says whether a person gives the answer, who may answer for human what an agent of the same
	// name asked. The default is true with a key that is marked as a person's, and otherwise false.
	Person *bool `json:"person,omitzero"`
}

var Answer = op.Def[AnswerRequest, Message]{
	Name: "answer", Summary: "Answer a question that was put to you.", Access: op.WriteAccess,
	Plan: planAnswer,
	Reply: func(v *rules.View, req AnswerRequest, _ []rules.Event) (Message, error) {
		return messageByID(v, req.ID)
	},
	Refusal: func(q Message) error {
		if q.Status != mail.Defaulted {
			return nil
		}
		return &apierr.Error{Class: apierr.Refused, Code: q.Status, Message: fmt.Sprintf(
			"the default of %s has stood since %s: %.200q; your answer is kept, and goes to %s as a late one", q.ID, rules.At(q.Deadline), q.Default, q.From)}
	},
}

func planAnswer(w op.Writing, req AnswerRequest) error {
	q, err := mail.Get(&w.View, records.CleanID(req.ID))
	key, hasKey := w.Key()
	if q.To == mail.Human && hasKey && !key.Person {
		return rules.Refuse("not-a-person", "%s is for a person, and the key %s of %s is not marked as one's; answer on the page, or with a key from: record key add NAME --person", q.ID, key.ID, key.Actor)
	}
	person := key.Person
	if req.Person != nil {
		person = *req.Person
	}
	if err == nil && mail.Unrecorded(&w.View, q.ID) {
		err = w.Emit(mail.QuestionDefaulted{Question: q.ID})
	}
	if err == nil {
		err = w.Emit(mail.QuestionAnswered{Question: q.ID, Text: req.Text, Late: q.Status == mail.Defaulted, Person: person && q.To == mail.Human})
	}
	if err != nil {
		return err
	}
	// An escalation is asked in the name of whoever saw the lapse, and concerns all parties.
	g, _ := agreement.Stored(&w.View, q.About)
	return due.TellParties(w, g, q.From, "%s about the lapse of %s has the answer: %.2000s", q.ID, g.ID, req.Text)
}
