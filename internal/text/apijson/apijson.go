// Package apijson is the JSON of requests and replies, the same in every front end.
package apijson

import (
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/text/duration"
)

var options = json.JoinOptions(
	json.Deterministic(true),
	json.RejectUnknownMembers(true),
	json.WithMarshalers(json.MarshalToFunc(func(e *jsontext.Encoder, d time.Duration) error {
		return e.WriteToken(jsontext.String(d.String()))
	})),
	json.WithUnmarshalers(json.UnmarshalFromFunc(func(dec *jsontext.Decoder, d *time.Duration) error {
		var text string
		err := json.UnmarshalDecode(dec, &text)
		if err == nil {
			*d, err = parseDuration(text)
		}
		return err
	})),
)

// parseDuration reads what the command line does, and all that Marshal writes: zero asks for the
// default, and a time below zero is for the operation to refuse.
func parseDuration(text string) (time.Duration, error) {
	if d, err := time.ParseDuration(text); err == nil {
		return d, nil
	}
	return duration.Parse(text)
}

// Marshal writes durations as text such as "15m0s", and empty lists as [].
func Marshal(v any, more ...json.Options) ([]byte, error) {
	return json.Marshal(v, json.JoinOptions(more...), options)
}

// MarshalWrite is Marshal to a writer, a piece at a time.
func MarshalWrite(w io.Writer, v any, more ...json.Options) error {
	return json.MarshalWrite(w, v, json.JoinOptions(more...), options)
}

// Unmarshal refuses members that v has no place for.
func Unmarshal(data []byte, v any) error { return json.Unmarshal(data, v, options) }

// UnmarshalReply passes over such members, which a newer server may have added.
func UnmarshalReply(data []byte, v any) error {
	return json.Unmarshal(data, v, options, json.RejectUnknownMembers(false))
}
