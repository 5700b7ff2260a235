// Package mail holds the rules of messages, questions and their answers.
package mail

import (
	"iter"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/state"
)

// Human is the addressee that stands for whichever person looks.
const Human = "human"

// The kinds of message.
const (
	Note     = "note"
	Question = "question"
	Answer   = "answer"
	Default  = "default" // tells the asker that the default stands
)

// The statuses of a question.
const (
	Open      = "open"
	Overdue   = "overdue" // past its deadline with no default, and still open to an answer
	Answered  = "answered"
	Defaulted = "defaulted"
)

// A Message is anything that lands in an inbox.
type Message struct {
	ID       string
	Kind     string
	From, To string
	Vouched  string // of From; see [rules.Author]
	Text     string
	About    string
	Sent     rules.Time
	Read     rules.Time
	ReadBy   string
	Late     bool // an answer that came when the default stood

	// The rest is a question's.
	Status  string
	Default string
	By      rules.Time
	Answer  string // the id of the answer, late or not
}

// A Folder is one list of messages for each actor.
type Folder struct {
	ids         state.List[string]
	newestFirst bool
}

// The folders.
var (
	Unread     = Folder{ids: state.NewList[string]("mail-unread")}
	Unanswered = Folder{ids: state.NewList[string]("mail-open")}
	Received   = Folder{ids: state.NewList[string]("mail-in"), newestFirst: true}
	Outgoing   = Folder{ids: state.NewList[string]("mail-out"), newestFirst: true}
	// Notes is what is unread by people, less the questions: those that default unseen pile up.
	Notes = Folder{ids: state.NewList[string]("mail-notes")}

	messages  = state.NewTable[Message]("mail")
	deadlines = state.NewList[string]("mail-due") // deadline, question; only those with a default
)

func (f Folder) key(owner, id string) state.Key {
	if f.newestFirst {
		return state.Text(owner) + state.Num(^state.Seq(id))
	}
	return state.Text(owner) + state.ID(id)
}

func (f Folder) add(c *rules.Context, owner, id string)    { f.ids.Put(c.State, f.key(owner, id), id) }
func (f Folder) remove(c *rules.Context, owner, id string) { f.ids.Delete(c.State, f.key(owner, id)) }

// Of yields the messages in an actor's folder, as they stand now.
func (f Folder) Of(v *rules.View, owner string) iter.Seq[Message] { return f.From(v, owner, "") }

// From is Of from a key on, which in a folder that has the newest first is that of an inverted seq.
func (f Folder) From(v *rules.View, owner string, start state.Key) iter.Seq[Message] {
	return func(yield func(Message) bool) {
		for id := range f.ids.Rows(v.State, state.Text(owner), start) {
			if m, _ := Get(v, id); !yield(m) {
				return
			}
		}
	}
}

// Get returns a message as it stands now: a default stands from its deadline on, recorded or not.
func Get(v *rules.View, id string) (Message, error) {
	m, ok := messages.Get(v.State, state.ID(id))
	if !ok {
		return m, rules.NotFound("question or message", id)
	}
	if m.Status == Open && m.By != 0 && v.Now >= m.By {
		if m.Status = Overdue; m.Default != "" {
			m.Status = Defaulted
		}
	}
	return m, nil
}

// Awaited reports whether m is a question that an answer can still settle.
func (m Message) Awaited() bool { return m.Status == Open || m.Status == Overdue }

// Due returns up to most questions whose default stands, though no event says so yet.
func Due(v *rules.View, most int) (ids []string) {
	for key, id := range deadlines.From(v.State, "", "") {
		if key >= (v.Now+1).Key() || len(ids) == most {
			break
		}
		ids = append(ids, id)
	}
	return ids
}

func checkLetter(c *rules.Context, to, text string) error {
	if rules.Blank(text) {
		return rules.Invalid("the text is empty")
	}
	if to == Human {
		return nil
	}
	return actor.CheckKnown(&c.View, to)
}

func deliver(c *rules.Context, m Message) {
	m.From, m.Vouched, m.Sent = c.Actor, c.Vouched, c.Now
	messages.Put(c.State, state.ID(m.ID), m)
	Unread.add(c, m.To, m.ID)
	Received.add(c, m.To, m.ID)
	if m.forNotes() {
		Notes.add(c, Human, m.ID)
	}
	if m.Kind != Default {
		Outgoing.add(c, m.From, m.ID)
	}
}

func markRead(c *rules.Context, m *Message) {
	if m.Read == 0 {
		m.Read, m.ReadBy = c.Now, c.Actor
		if Unread.remove(c, m.To, m.ID); m.forNotes() {
			Notes.remove(c, Human, m.ID)
		}
	}
}

func (m Message) forNotes() bool { return m.To == Human && m.Kind != Question }
