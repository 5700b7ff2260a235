package rules

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/chain"
	"github.com/record/record/internal/text/strictjson"
)

// MaxText is the most bytes in any text of a body.
const MaxText = 64 << 10

// An Event is an event with its body read.
type Event struct {
	chain.Event
	Content Body
}

// Types lists the event types.
func Types() []string { return slices.Sorted(maps.Keys(decoders)) }

// Decode reads an event's body. It needs no state, so many events can be read at once.
func Decode(e chain.Event) (Event, error) {
	decode := decoders[e.Type]
	if decode == nil {
		return Event{Event: e}, fmt.Errorf("%w: unknown event type %.80q", chain.ErrNewer, e.Type)
	}
	if size := longestText(e.Body); size > MaxText {
		return Event{Event: e}, Invalid("a text of %d bytes is over the limit of 64 KiB; submit it as a file", size)
	}
	body, err := decode(e.Body)
	return Event{Event: e, Content: body}, err
}

func decodeBody[B Body](data []byte) (Body, error) {
	var body B
	err := strictjson.Unmarshal(data, &body)
	if unknown, ok := errors.AsType[*strictjson.UnknownFieldError](err); ok {
		return nil, fmt.Errorf("%w: %w in %s", chain.ErrNewer, unknown, body.EventType())
	}
	if err != nil {
		return nil, Invalid("the body of %s is malformed: %v", body.EventType(), err)
	}
	return body, nil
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
