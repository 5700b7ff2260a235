package ledger

import (
	"context"
	"iter"
	"time"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/mail"
)

// A Message is anything that lands in an inbox. A question's id starts with q, any other with t.
type Message struct {
	ID string `json:"id"`
	// Kind is note, question, answer, or default: word that a question's default stands.
	Kind string `json:"kind"`
	// Status is open, overdue, answered or defaulted for a question, and otherwise unread or read.
	Status string    `json:"status"`
	From   string    `json:"from"`
	To     string    `json:"to"`
	Text   string    `json:"text"`
	About  string    `json:"about,omitzero"` // a scope, an agreement, or the question that this settles
	Sent   time.Time `json:"sent"`
	Read   bool      `json:"read"`
	ReadAt time.Time `json:"read_at,omitzero"`
	ReadBy string    `json:"read_by,omitzero"`

	Question string `json:"question,omitzero"` // the text of the question that this settles
	Late     bool   `json:"late,omitzero"`     // this answer came when the default stood

	Default    string    `json:"default,omitzero"`
	Deadline   time.Time `json:"deadline,omitzero"`
	Answer     string    `json:"answer,omitzero"` // what stands: the answer, or the default
	AnsweredBy string    `json:"answered_by,omitzero"`
	LateAnswer string    `json:"late_answer,omitzero"`
}

func messageView(v *rules.View, m mail.Message) Message {
	view := Message{
		ID: m.ID, Kind: m.Kind, Status: m.Status, From: m.From, To: m.To, Text: m.Text, About: m.About, Sent: m.Sent.Std(),
		Read: m.Read != 0, ReadAt: m.Read.Std(), ReadBy: m.ReadBy, Late: m.Late, Default: m.Default, Deadline: m.By.Std(),
	}
	if m.Kind != mail.Question {
		view.Status = map[bool]string{false: "unread", true: "read"}[view.Read]
	}
	if question, err := mail.Get(v, m.About); err == nil {
		view.Question = question.Text
	}
	answer, _ := mail.Get(v, m.Answer)
	if view.Answer, view.AnsweredBy = answer.Text, answer.From; m.Status == mail.Defaulted {
		view.Answer, view.LateAnswer = m.Default, answer.Text
	}
	return view
}

func messagesView(v *rules.View, messages iter.Seq[mail.Message], limit int) List[Message] {
	return collect(messages, limit, func(m mail.Message) Message { return messageView(v, m) })
}

func messageByID(v *rules.View, id string) (Message, error) {
	m, err := mail.Get(v, cleanID(id))
	if err != nil {
		return Message{}, err
	}
	return messageView(v, m), nil
}

var getMessage = declare(operation[idRequest, Message]{
	name: "mail.get", summary: "Show a question or message: whether it was read, and its answer.", access: ReadAccess,
	read: func(r reading, ref idRequest) (Message, error) { return messageByID(r.View, ref.ID) },
})

// GetMessage returns a question or another message.
func (l *Ledger) GetMessage(ctx context.Context, id string) (Message, error) {
	return getMessage.call(ctx, l, idRequest{id})
}

// waitingMail yields what is unread, and then the other questions that await an answer.
func waitingMail(v *rules.View, owner string) iter.Seq[mail.Message] {
	return func(yield func(mail.Message) bool) {
		for m := range mail.Unread.Of(v, owner) {
			if !yield(m) {
				return
			}
		}
		for m := range mail.Unanswered.Of(v, owner) {
			if m.Awaited() && m.Read != 0 && !yield(m) {
				return
			}
		}
	}
}

// InboxRequest chooses mail.
type InboxRequest struct {
	Human bool `json:"human,omitzero"` // the inbox for people, in place of the actor's own
	All   bool `json:"all,omitzero"`   // all that came, newest first
	Sent  bool `json:"sent,omitzero"`  // all that the actor sent, newest first
	Limit int  `json:"limit,omitzero"` // zero means all
}

var listMail = declare(operation[InboxRequest, List[Message]]{
	name: "inbox", summary: "List your unread mail, and the questions that await your answer.", access: ReadAccess,
	read: func(r reading, req InboxRequest) (List[Message], error) {
		owner := r.ledger.actor
		if req.Human {
			owner = Human
		}
		switch err := checkLimit(req.Limit); {
		case err != nil:
			return List[Message]{}, err
		case req.Sent:
			return messagesView(r.View, mail.Outgoing.Of(r.View, r.ledger.actor), req.Limit), nil
		case req.All:
			return messagesView(r.View, mail.Received.Of(r.View, owner), req.Limit), nil
		}
		return messagesView(r.View, waitingMail(r.View, owner), req.Limit), nil
	},
})

// Inbox lists unread mail, oldest first, and then the other questions that await an answer. It
// marks nothing as read: pass what you have taken in to [Ledger.CheckIn], so that mail is not lost
// with a reply.
func (l *Ledger) Inbox(ctx context.Context, req InboxRequest) (List[Message], error) {
	return listMail.call(ctx, l, req)
}

// awaitingPerson yields the open questions to people, and then the notes that none has read.
func awaitingPerson(v *rules.View) iter.Seq[mail.Message] {
	return func(yield func(mail.Message) bool) {
		for m := range mail.Unanswered.Of(v, Human) {
			if m.Awaited() && !yield(m) {
				return
			}
		}
		for m := range mail.Notes.Of(v, Human) {
			if !yield(m) {
				return
			}
		}
	}
}
