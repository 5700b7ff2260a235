package mail

import (
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// Sent is a message that wants no answer.
type Sent struct {
	To    string `json:"to"`
	Text  string `json:"text"`
	About string `json:"about,omitzero"` // the id of what gave rise to it; a label only
}

// EventType implements rules.Body.
func (Sent) EventType() string { return "mail.sent" }

// Admit implements rules.Body.
func (b Sent) Admit(c *rules.Context) error {
	if err := checkLetter(c, b.To, b.Text); err != nil {
		return err
	}
	deliver(c, Message{ID: c.NewID('t'), Kind: Note, To: b.To, Text: b.Text, About: b.About})
	return nil
}

// Read is the receipt for some messages.
type Read struct {
	Messages []string `json:"messages"`
}

// EventType implements rules.Body.
func (Read) EventType() string { return "mail.read" }

// Admit implements rules.Body.
func (b Read) Admit(c *rules.Context) error {
	if len(b.Messages) == 0 {
		return rules.Invalid("a receipt must name a message")
	}
	for _, id := range b.Messages {
		m, err := addressed(c, id)
		if err != nil {
			return err
		}
		if m.Read != 0 {
			return rules.Refuse("already-read", "%s was read at %s", m.ID, m.Read)
		}
		markRead(c, &m)
		messages.Put(c.State, state.ID(m.ID), m)
	}
	return nil
}

// addressed returns a message as stored, if the event's actor may act as its addressee.
func addressed(c *rules.Context, id string) (Message, error) {
	m, ok := messages.Get(c.State, state.ID(id))
	if !ok {
		return m, rules.NotFound("question or message", id)
	}
	if m.To != c.Actor && m.To != Human {
		return m, rules.Refuse("not-yours", "%s is for %s, not for %s; to have your say: record tell", m.ID, m.To, c.Actor)
	}
	return m, nil
}

// QuestionAsked is a message that wants an answer.
type QuestionAsked struct {
	To      string     `json:"to"`
	Text    string     `json:"text"`
	About   string     `json:"about,omitzero"`
	Default string     `json:"default,omitzero"` // stands from By on
	By      rules.Time `json:"by,omitzero"`
}

// EventType implements rules.Body.
func (QuestionAsked) EventType() string { return "question.asked" }

// Admit implements rules.Body.
func (b QuestionAsked) Admit(c *rules.Context) error {
	if err := checkLetter(c, b.To, b.Text); err != nil {
		return err
	}
	if (b.To == Human || b.Default != "") && rules.Blank(b.Default) {
		return rules.Invalid("a question to a person needs a default, so that no work waits for them: say what you will do unless told otherwise (--default)")
	}
	if (b.By != 0 || b.Default != "") && (b.By <= c.Now || b.By > c.Now.Add(work.MaxLease)) {
		return rules.Invalid("the deadline must be from 1 ms to 366 days ahead")
	}
	id := c.NewID('q')
	deliver(c, Message{ID: id, Kind: Question, To: b.To, Text: b.Text, About: b.About, Status: Open, Default: b.Default, By: b.By})
	if Unanswered.add(c, b.To, id); b.Default != "" {
		deadlines.Put(c.State, b.By.Key()+state.ID(id), id)
	}
	return nil
}

// QuestionAnswered settles a question. Once the default stands it is kept and passed on as late.
type QuestionAnswered struct {
	Question string `json:"question"`
	Text     string `json:"text"`
	Late     bool   `json:"late,omitzero"`
	// Person says that a person gave the answer, who may share a name with the agent that asked.
	Person bool `json:"person,omitzero" since:"2"`
}

// EventType implements rules.Body.
func (QuestionAnswered) EventType() string { return "question.answered" }

// Admit implements rules.Body.
func (b QuestionAnswered) Admit(c *rules.Context) error {
	q, err := addressed(c, b.Question)
	if err != nil {
		return err
	}
	if q.Kind != Question {
		return rules.Invalid("%s is no question; to reply: record tell", q.ID)
	}
	if q.Answer != "" {
		return rules.Refuse(Answered, "%s has its answer already, %s; to add to it: record tell", q.ID, q.Answer)
	}
	if err := b.CheckNotOwn(c, q, rules.Author{Actor: q.From, Vouched: q.Vouched}); err != nil {
		return err
	}
	if rules.Blank(b.Text) {
		return rules.Invalid("the answer is empty")
	}
	if now, _ := Get(&c.View, q.ID); now.Status == Defaulted && q.Status != Defaulted || b.Late != (q.Status == Defaulted) {
		return rules.Refuse("wrong-status", "an answer to %s is late exactly if its default stands, and that must be recorded first", q.ID)
	}
	if q.Answer = c.NewID('t'); !b.Late {
		q.Status = Answered
	}
	markRead(c, &q)
	settle(c, q)
	deliver(c, Message{ID: q.Answer, Kind: Answer, To: q.From, Text: b.Text, About: q.ID, Late: b.Late})
	return nil
}

// CheckNotOwn refuses an answer for human from the voice that asked, unless a person gave it.
func (b QuestionAnswered) CheckNotOwn(c *rules.Context, q Message, asker rules.Author) error {
	if q.To == Human && !b.Person && c.MayBeSame(asker, c.Author) && c.Format() > 1 {
		return rules.Refuse("own-question", "%s is a question of %s to a person, who can answer it at a terminal or on the page; go on with other work, as its default stands at the deadline", q.ID, asker.Actor)
	}
	return nil
}

// QuestionDefaulted records that a default stands. Anyone may write it.
type QuestionDefaulted struct {
	Question string `json:"question"`
}

// EventType implements rules.Body.
func (QuestionDefaulted) EventType() string { return "question.defaulted" }

// Admit implements rules.Body.
func (b QuestionDefaulted) Admit(c *rules.Context) error {
	if !Unrecorded(&c.View, b.Question) {
		return rules.Refuse("not-overdue", "%.40q is no open question whose default is due", b.Question)
	}
	q, _ := Get(&c.View, b.Question)
	settle(c, q)
	deliver(c, Message{ID: c.NewID('t'), Kind: Default, To: q.From, Text: q.Default, About: q.ID})
	return nil
}

// Unrecorded reports whether a question's default stands, though no event says so yet.
func Unrecorded(v *rules.View, id string) bool {
	stored, _ := messages.Get(v.State, state.ID(id))
	now, _ := Get(v, id)
	return stored.Status == Open && now.Status == Defaulted
}

func settle(c *rules.Context, q Message) {
	messages.Put(c.State, state.ID(q.ID), q)
	Unanswered.remove(c, q.To, q.ID)
	deadlines.Delete(c.State, q.By.Key()+state.ID(q.ID))
}
