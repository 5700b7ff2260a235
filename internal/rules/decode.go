package rules

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/chain"
	"github.com/record/record/internal/text/plainjson"
	"github.com/record/record/internal/text/strictjson"
)

// MaxText is the most bytes in any text of a body.
const MaxText = 64 << 10

// An Event is an event with its body read.
type Event struct {
	chain.Event
	Content Body
}

// Decode reads an event's body. It needs no state, so many events can be read at once.
func (b *Book) Decode(e chain.Event) (Event, error) {
	decode := b.Types[e.Type].decode
	if decode == nil {
		return Event{Event: e}, unknownType(e.Type)
	}
	if size := longestText(e.Body); size > MaxText {
		return Event{Event: e}, Invalid("a text of %d bytes is over the limit of 64 KiB; submit it as a file", size)
	}
	body, err := decode(e.Body)
	return Event{Event: e, Content: body}, err
}

func decoderOf[B Body]() func([]byte) (Body, error) {
	readPlain := plainjson.For[B]()
	var zero B
	spare := sync.Pool{New: func() any { return new(B) }}
	return func(data []byte) (Body, error) {
		body := spare.Get().(*B)
		defer spare.Put(body)
		if *body = zero; readPlain(data, body) {
			return *body, nil
		}
		return decodeBody[B](data)
	}
}

func decodeBody[B Body](data []byte) (Body, error) {
	var body B
	err := strictjson.Unmarshal(data, &body)
	if unknown, ok := errors.AsType[*strictjson.UnknownFieldError](err); ok {
		return nil, unknownMember(unknown.Name, body.EventType())
	}
	if err != nil {
		return nil, Invalid("the body of %s is malformed: %v", body.EventType(), err)
	}
	return body, nil
}

func unknownType(name string) error {
	return fmt.Errorf("%w: unknown event type %.80q", chain.ErrNewer, name)
}

func unknownMember(name, eventType string) error {
	return fmt.Errorf("%w: %w in %s", chain.ErrNewer, &strictjson.UnknownFieldError{Name: name}, eventType)
}

// longestText looks only into a body that is large enough to hold a text over the limit.
func longestText(body []byte) (longest int) {
	if len(body) <= MaxText {
		return 0
	}
	tokens := jsontext.NewDecoder(bytes.NewReader(body))
	for {
		token, err := tokens.ReadToken()
		if err != nil {
			return longest
		}
		if token.Kind() == '"' {
			longest = max(longest, len(token.String()))
		}
	}
}
