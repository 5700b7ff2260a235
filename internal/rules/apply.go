package rules

import (
	"github.com/record/record/chain"
	"github.com/record/record/internal/rules/state"
)

// progress is where the state stands in the chain.
type progress struct {
	Head chain.Head
	More bool
	Next string // the type that the next event must have
}

// A Request is the change that answered an actor's request id.
type Request struct {
	Digest chain.Hash
	First  uint64
}

var (
	progressRow = state.NewTable[progress]("head")
	requests    = state.NewTable[Request]("req")
)

// Head returns the last event that s has seen.
func Head(s *state.State) chain.Head {
	p, _ := progressRow.Get(s, "")
	return p.Head
}

// Answered returns the change that was made under an actor's request id.
func Answered(s *state.State, actor, id string) (Request, bool) {
	return requests.Get(s, state.Text(actor)+state.Text(id))
}

// Apply judges the next event, and changes s if it is admitted. It leaves hashes and links to its
// caller.
func (b *Book) Apply(s *state.State, e Event) error {
	savepoint := s.Savepoint()
	before, _ := progressRow.Get(s, "")
	c := &Context{View: View{State: s, Now: At(e.Time)}, Seq: e.Seq, Author: Author{e.Actor, e.Voice}, Book: b}
	if err := admit(c, before, e); err != nil {
		s.Rollback(savepoint)
		return err
	}
	progressRow.Put(s, "", progress{Head: e.Head, More: e.More, Next: c.next})
	return nil
}

// Skip moves past an event that was refused, so that an audit can judge those after it.
func Skip(s *state.State, e chain.Event) {
	progressRow.Put(s, "", progress{Head: e.Head, More: e.More})
}

// EndChange makes the last event applied the end of its change, which only its writer knows once
// the change is complete, and gives it its final hash.
func EndChange(s *state.State, head chain.Head) error {
	p, _ := progressRow.Get(s, "")
	if p.Next != "" {
		return unfinished(p.Next)
	}
	progressRow.Put(s, "", progress{Head: head})
	return nil
}

func unfinished(next string) error { return Invalid("the change must go on with %s", next) }

func admit(c *Context, before progress, e Event) (err error) {
	defer c.RecoverFailedRead(&err)
	if err := c.Book.Types[e.Type].checkInFormat(c, e); err != nil {
		return err
	}
	if err := c.checkAuthor(); err != nil {
		return err
	}
	_, creates := e.Content.(LedgerCreated)
	if e.Seq == 1 && !creates {
		return Invalid("the first event must be ledger.created; if the ledger has no events yet, finish making it with: record init")
	}
	if e.Seq != 1 && creates {
		return Invalid("only the first event may be ledger.created")
	}
	if before.Next != "" && before.Next != e.Type {
		return unfinished(before.Next)
	}
	if err := admitRequest(c, before, e); err != nil {
		return err
	}
	if err := c.Book.Before(c, e.Content); err != nil {
		return err
	}
	if err := e.Content.Admit(c); err != nil {
		return err
	}
	if err := c.Book.After(c, e.Content); err != nil {
		return err
	}
	if c.next != "" && !e.More {
		return unfinished(c.next)
	}
	return nil
}

func admitRequest(c *Context, before progress, e Event) error {
	if e.Request == (chain.Request{}) {
		return nil
	}
	if err := CheckName("request id", e.Request.ID); err != nil {
		return err
	}
	if before.More {
		return Invalid("only the first event of a change carries a request id")
	}
	if earlier, used := Answered(c.State, e.Actor, e.Request.ID); used {
		return RequestReused(e.Request.ID, earlier)
	}
	requests.Put(c.State, state.Text(e.Actor)+state.Text(e.Request.ID), Request{e.Request.Digest, e.Seq})
	return nil
}

// RequestReused refuses a second request under one id.
func RequestReused(id string, earlier Request) error {
	return Refuse("request-reused", "the request id %q was used for another request, at event %d; give each request its own id", id, earlier.First)
}
