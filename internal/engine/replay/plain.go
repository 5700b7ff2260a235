package replay

import (
	"bytes"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/rulebook"
	"github.com/record/record/internal/text/plainjson"
)

// A plain line is too short to reach the JSON reader's limit on nesting.
const longestPlainLine = 8 << 10

// names saves making the same few strings for every line.
type names [64]string

func (n *names) of(text []byte) string {
	if len(text) == 0 {
		return ""
	}
	known := &n[(len(text)+int(text[0])+5*int(text[len(text)-1]))%len(n)]
	if *known != string(text) {
		*known = string(text)
	}
	return *known
}

// readEvent reads a line that states link.
func (n *names) readEvent(text []byte, link chain.Link) (rules.Event, error) {
	if e, ok := n.splitPlain(text, link); ok {
		if event, err := rulebook.Decode(e); err == nil {
			return event, nil
		}
	}
	e, err := chain.ParseLine(text)
	if err != nil {
		return rules.Event{Event: e}, err
	}
	return rulebook.Decode(e)
}

// splitPlain is chain.ParseLine without a JSON reader, for a line that is spelled as record writes
// it and needs no escapes. Its answer holds only if the body then proves to be one JSON value.
func (n *names) splitPlain(text []byte, link chain.Link) (e chain.Event, ok bool) {
	if link.Seq == 0 || len(text) > longestPlainLine {
		return e, false
	}
	_, afterSeq, _ := chain.ParseSeq(text)
	c := cursor{rest: afterSeq[len(`,"prev":"`)+2*len(link.Prev):], ok: true}
	time := c.text(`","time":"`)
	e.Link, e.Actor = link, n.of(c.text(`","actor":"`))
	if c.take(`","voice`) {
		e.Voice = n.of(c.text(`":"`))
		c.ok = c.ok && e.Voice != ""
	}
	if c.take(`","signer`) {
		e.Signer = chain.Signer(n.of(c.text(`":"`)))
		c.ok = c.ok && e.Signer.Key() != nil
	}
	e.Type = n.of(c.text(`","type":"`))
	c.expect(`",`)
	e.Joins = c.take(`"joins":true,`)
	e.More = c.take(`"more":true,`)
	e.Done = c.take(`"done":true,`)
	if c.take(`"request":{`) {
		e.Request.ID = string(c.text(`"id":"`))
		c.ok = e.Request.Digest.UnmarshalText(c.text(`","digest":"`)) == nil && c.ok
		c.expect(`"},`)
	}
	c.expect(`"body":`)
	var err error
	e.Time, err = chain.ParseTime(string(time))
	e.Body, ok = bytes.CutSuffix(c.rest, []byte("}\n"))
	if members, sig := chain.CutSignature(text); sig != nil && len(text)-len(members) < len(c.rest) {
		e.Body, e.Sig = members[len(text)-len(c.rest):], sig
	}
	return e, ok && c.ok && err == nil && bytes.HasPrefix(e.Body, []byte("{")) && bytes.HasSuffix(e.Body, []byte("}"))
}

type cursor struct {
	rest []byte
	ok   bool
}

func (c *cursor) take(literal string) (found bool) {
	if found = len(c.rest) >= len(literal) && string(c.rest[:len(literal)]) == literal; found {
		c.rest = c.rest[len(literal):]
	}
	return found
}

func (c *cursor) expect(literal string) { c.ok = c.take(literal) && c.ok }

// text reads a literal, and the printable ASCII from there to the next quote.
func (c *cursor) text(literal string) []byte {
	c.expect(literal)
	end := max(bytes.IndexByte(c.rest, '"'), 0)
	text := c.rest[:end]
	c.rest, c.ok = c.rest[end:], c.ok && end > 0 && plainjson.Printable(text)
	return text
}
