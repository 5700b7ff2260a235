// Package messages has the operations on mail and questions.
package messages

import (
	"iter"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/mail"
	"github.com/record/record/internal/rules/state"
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

// MessageView takes a message that is up to date, as mail.Get returns it.
func MessageView(v *rules.View, m mail.Message) Message {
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

func ListView(v *rules.View, messages iter.Seq[mail.Message], limit int) op.List[Message] {
	return op.Collect(messages, limit, func(m mail.Message) Message { return MessageView(v, m) })
}

func messageByID(v *rules.View, id string) (Message, error) {
	m, err := mail.Get(v, records.CleanID(id))
	if err != nil {
		return Message{}, err
	}
	return MessageView(v, m), nil
}

var GetMessage = op.Def[op.ID, Message]{
	Name: "mail.get", Summary: "Show a question or message: whether it was read, and its answer.", Access: op.ReadAccess,
	Read: func(r op.Reading, ref op.ID) (Message, error) { return messageByID(r.View, ref.ID) },
}

// WaitingMail yields what is unread, and then the other questions that await an answer.
func WaitingMail(v *rules.View, owner string) iter.Seq[mail.Message] {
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
	// Waiting leaves out the unread questions that their default has settled. Questions then come before notes.
	Waiting bool   `json:"waiting,omitzero"`
	Limit   int    `json:"limit,omitzero"`  // zero means all
	Cursor  string `json:"cursor,omitzero"` // the Next of the page before
}

var Inbox = op.Def[InboxRequest, op.List[Message]]{
	Name: "inbox", Summary: "List your unread mail, and the questions that await your answer.", Access: op.ReadAccess,
	Read: func(r op.Reading, req InboxRequest) (op.List[Message], error) {
		owner := r.Handle.Actor()
		if req.Human {
			owner = records.Human
		}
		// Where two kinds of mail follow each other, each is in the order of the chain.
		inTurn := func(first func(mail.Message) bool) func(mail.Message) state.Key {
			return func(m mail.Message) state.Key {
				if first(m) {
					return "1" + state.ID(m.ID)
				}
				return "2" + state.ID(m.ID)
			}
		}
		newestFirst := func(m mail.Message) state.Key { return op.NewestFirst(m.ID) }
		view := func(m mail.Message) Message { return MessageView(r.View, m) }
		switch {
		case req.Sent:
			return op.Page(r.Window, mail.Outgoing.From(r.View, r.Handle.Actor(), r.Window.After), newestFirst, view)
		case req.All:
			return op.Page(r.Window, mail.Received.From(r.View, owner, r.Window.After), newestFirst, view)
		case req.Waiting:
			return op.Page(r.Window, awaiting(r.View, owner), inTurn(func(m mail.Message) bool { return m.Kind == mail.Question }), view)
		}
		return op.Page(r.Window, WaitingMail(r.View, owner), inTurn(func(m mail.Message) bool { return m.Read == 0 }), view)
	},
}

// AwaitingPerson yields the open questions to people, and then the notes that none has read.
func AwaitingPerson(v *rules.View) iter.Seq[mail.Message] { return awaiting(v, records.Human) }

func awaiting(v *rules.View, owner string) iter.Seq[mail.Message] {
	unread := mail.Unread
	if owner == records.Human {
		unread = mail.Notes
	}
	return func(yield func(mail.Message) bool) {
		for m := range mail.Unanswered.Of(v, owner) {
			if m.Awaited() && !yield(m) {
				return
			}
		}
		for m := range unread.Of(v, owner) {
			if m.Kind != mail.Question && !yield(m) {
				return
			}
		}
	}
}
