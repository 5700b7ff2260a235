package rules

import (
	"sync"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules/state"
)

// progress is where the state stands in the chain.
type progress struct {
	Head chain.Head
	Next string // the type that the next event must have
	// Amid says that a request has more events to come. Signer is that of a change which has.
	Amid   bool
	Signer chain.Signer
}

func progressAfter(e *chain.Event, next string) progress {
	p := progress{Head: e.Head, Next: next, Amid: !e.EndsRequest()}
	if e.More {
		p.Signer = e.Signer
	}
	return p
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

var contexts = sync.Pool{New: func() any { return new(Context) }}

// Apply judges the next event, and changes s if it is admitted. It leaves hashes and links to its
// caller.
func (b *Book) Apply(s *state.State, e Event) error {
	savepoint := s.Savepoint()
	before, _ := progressRow.Get(s, "")
	c := contexts.Get().(*Context)
	defer contexts.Put(c)
	*c = Context{View: View{State: s, Now: At(e.Time)}, Seq: e.Seq, Author: Author{e.Actor, e.Voice}, Signer: e.Signer, Book: b}
	if err := admit(c, &before, &e); err != nil {
		s.Rollback(savepoint)
		return err
	}
	progressRow.Put(s, "", progressAfter(&e.Event, c.next))
	return nil
}

// Skip moves past an event without judging it, as an audit does with one that was refused.
func Skip(s *state.State, e chain.Event) {
	e.Signer = "" // nothing that it says binds the next event
	progressRow.Put(s, "", progressAfter(&e, ""))
}

// EndRequest makes the last event applied the end of its request, which only its writer knows once
// the request is complete, and gives it its final hash and marks.
func EndRequest(s *state.State, last *chain.Event) error {
	p, _ := progressRow.Get(s, "")
	if p.Next != "" {
		return unfinished(p.Next)
	}
	progressRow.Put(s, "", progressAfter(last, ""))
	return nil
}

func unfinished(next string) error { return Invalid("the change must go on with %s", next) }

func admit(c *Context, before *progress, e *Event) (err error) {
	defer c.RecoverFailedRead(&err)
	if err := checkInFormat(c, e); err != nil {
		return err
	}
	if err := c.checkAuthor(); err != nil {
		return err
	}
	if err := checkSigning(c, before, &e.Event); err != nil {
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
	if c.next != "" && e.EndsRequest() {
		return unfinished(c.next)
	}
	return nil
}

// checkSigning holds a change to one signer. Which signers count is for package trust to say.
func checkSigning(c *Context, before *progress, e *chain.Event) error {
	switch {
	case before.Signer != "" && e.Signer != before.Signer:
		return Invalid("the change must go on under the signer %s", before.Signer)
	case e.Signer == "" && !e.Joins && !e.Done && e.Sig == nil:
	case c.Format() < 2:
		return unknownMember("signer, joins, done or sig", "an event")
	case e.Signer == "":
		return Invalid("an event with joins, done or sig must name its signer")
	case e.Joins != (before.Signer != ""):
		// Else a writer who was misled about the chain's end would sign for a change that a forger began.
		return Invalid("an event has joins if, and only if, it goes on with a signed change")
	case e.Done && !e.More:
		return Invalid("an event with done must have more")
	}
	return nil
}

func admitRequest(c *Context, before *progress, e *Event) error {
	if e.Request == (chain.Request{}) {
		return nil
	}
	if err := CheckName("request id", e.Request.ID); err != nil {
		return err
	}
	if before.Amid {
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
