package browsertest

import (
	"context"
	"errors"
	"fmt"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type object = map[string]any

// A session sends one command at a time, and subscribes to no events.
type session struct {
	conn *websocket.Conn
	sent int
}

var lenient = json.JoinOptions(json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))

func (s *session) call(method string, params object, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*longestWait)
	defer cancel()
	s.sent++
	message, err := json.Marshal(object{"id": s.sent, "method": method, "params": params}, lenient)
	if err == nil {
		err = s.conn.Write(ctx, websocket.MessageText, message)
	}
	var reply struct {
		ID             int
		Error, Message string
		Result         jsontext.Value
	}
	for err == nil && reply.ID != s.sent && reply.Error == "" {
		if _, message, err = s.conn.Read(ctx); err == nil {
			err = json.Unmarshal(message, &reply, lenient)
		}
	}
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", method, err)
	case reply.Error != "":
		return fmt.Errorf("%s: %s: %s", method, reply.Error, reply.Message)
	case result == nil:
		return nil
	}
	return json.Unmarshal(reply.Result, result, lenient)
}

// evaluate runs a script whose value is a string, or a promise of one.
func (s *session) evaluate(tab, script string) (string, error) {
	var outcome struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := s.call("script.evaluate", object{"expression": script, "target": object{"context": tab}, "awaitPromise": true}, &outcome)
	if outcome.ExceptionDetails != nil {
		err = errors.New(outcome.ExceptionDetails.Text)
	}
	return outcome.Result.Value, err
}
