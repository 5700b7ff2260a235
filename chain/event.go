package chain

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/text/strictjson"
)

// TimeLayout is the one spelling of a time in the chain: UTC, to the millisecond.
const TimeLayout = "2006-01-02T15:04:05.000Z"

// ErrNewer reports a version, type or field that only a later release knows.
var ErrNewer = errors.New("record needs upgrading")

// ErrTooLong reports an event that does not fit in [MaxLine] bytes.
var ErrTooLong = errors.New("an event may have at most 1 MiB")

// An Event is one line of the chain.
type Event struct {
	Link
	Time    time.Time
	Actor   string
	Voice   string // the name that the writer's key was granted to; empty if no key was shown
	Signer  Signer // in a signed ledger, the key that signs the event's change
	Type    string
	Joins   bool    // the event is not the first of its signed change
	More    bool    // the change goes on in the next event
	Done    bool    // the writer's request ends here, and the change goes on with another request
	Request Request // zero unless the writer gave a request id
	Body    []byte  // a JSON object
	Sig     []byte  // by Signer, of this line and so of all before it
}

// EndsRequest reports whether the event is the last that one request wrote.
func (e *Event) EndsRequest() bool { return !e.More || e.Done }

// A Request identifies the request that caused a change, so that a retry is recognised.
type Request struct {
	ID     string `json:"id"`
	Digest Hash   `json:"digest"`
}

type wireEvent struct {
	Hash    Hash           `json:"hash"`
	Seq     uint64         `json:"seq"`
	Prev    Hash           `json:"prev"`
	Time    string         `json:"time"`
	Actor   string         `json:"actor"`
	Voice   jsontext.Value `json:"voice,omitzero"`
	Signer  jsontext.Value `json:"signer,omitzero"`
	Type    string         `json:"type"`
	Joins   jsontext.Value `json:"joins,omitzero"`
	More    bool           `json:"more,omitzero"`
	Done    jsontext.Value `json:"done,omitzero"`
	Request Request        `json:"request,omitzero"`
	Body    jsontext.Value `json:"body"`
	Sig     jsontext.Value `json:"sig,omitzero"`
}

// FormatLine returns the event's line, and sets its Hash.
func FormatLine(e *Event) ([]byte, error) {
	line, err := formatMembers(e)
	if err != nil {
		return nil, err
	}
	return closeLine(e, line)
}

// AppendLine is [FormatLine] onto the end of lines, for a Body that is known to be JSON with no spaces.
func AppendLine(lines []byte, e *Event) ([]byte, error) {
	lines = slices.Grow(lines, roomFor(e))
	line, err := appendUpToBody(lines[len(lines):], e)
	if err == nil {
		line, err = closeLine(e, append(line, e.Body...))
	}
	if err != nil {
		return lines, err
	}
	return append(lines, line...), nil
}

func roomFor(e *Event) int { return 384 + 4*len(e.Signer) + len(e.Body) }

// formatMembers writes a line as far as the end of its body.
func formatMembers(e *Event) ([]byte, error) {
	line, err := appendUpToBody(make([]byte, 0, roomFor(e)), e)
	line, bodyErr := jsontext.AppendFormat(line, e.Body)
	return line, errors.Join(err, bodyErr)
}

// Every write passes here under the writers' lock, where a JSON encoder is too slow.
func appendUpToBody(line []byte, e *Event) ([]byte, error) {
	line = hex.AppendEncode(append(line, hashOpen...), e.Hash[:])
	line = strconv.AppendUint(append(line, seqOpen...), e.Seq, 10)
	line = hex.AppendEncode(append(line, prevOpen...), e.Prev[:])
	line = appendTime(append(line, `","time":"`...), e.Time)
	line, actorErr := jsontext.AppendQuote(append(line, `","actor":`...), e.Actor)
	var voiceErr, signerErr error
	if e.Voice != "" {
		line, voiceErr = jsontext.AppendQuote(append(line, `,"voice":`...), e.Voice)
	}
	if e.Signer != "" {
		line, signerErr = jsontext.AppendQuote(append(line, `,"signer":`...), e.Signer)
	}
	line, typeErr := jsontext.AppendQuote(append(line, `,"type":`...), e.Type)
	if e.Joins {
		line = append(line, `,"joins":true`...)
	}
	if e.More {
		line = append(line, `,"more":true`...)
	}
	if e.Done {
		line = append(line, `,"done":true`...)
	}
	var requestErr error
	if e.Request != (Request{}) {
		line, requestErr = jsontext.AppendQuote(append(line, `,"request":{"id":`...), e.Request.ID)
		line = append(hex.AppendEncode(append(line, `,"digest":"`...), e.Request.Digest[:]), `"}`...)
	}
	return append(line, `,"body":`...), errors.Join(actorErr, voiceErr, signerErr, typeErr, requestErr)
}

func closeLine(e *Event, line []byte) ([]byte, error) {
	if e.Sig != nil {
		line = append(base64url.AppendEncode(append(line, sigOpen...), e.Sig), '"')
	}
	line = append(line, "}\n"...)
	if len(line) > MaxLine {
		return nil, fmt.Errorf("%w, and this %s has %d bytes", ErrTooLong, e.Type, len(line))
	}
	e.Hash = Sum(line[hashedFrom:])
	hex.Encode(line[len(hashOpen):], e.Hash[:])
	return line, nil
}

// appendTime writes [TimeLayout] by way of the layout that package time has a short cut for.
func appendTime(b []byte, t time.Time) []byte {
	b = t.UTC().AppendFormat(b, time.RFC3339)
	ms := t.Nanosecond() / 1e6
	return append(b[:len(b)-1], '.', '0'+byte(ms/100), '0'+byte(ms/10%10), '0'+byte(ms%10), 'Z')
}

// ParseLine reads an event. It does not check the hash: [CheckLine] does. An unknown member gives
// [ErrNewer], together with the members that are known.
func ParseLine(line []byte) (Event, error) {
	var w wireEvent
	err := strictjson.Unmarshal(line, &w)
	e := Event{
		Link:  Link{Head: Head{Seq: w.Seq, Hash: w.Hash}, Prev: w.Prev},
		Actor: w.Actor, Type: w.Type, More: w.More, Request: w.Request, Body: w.Body,
	}
	if unknown, ok := errors.AsType[*strictjson.UnknownFieldError](err); ok {
		return e, fmt.Errorf("%w: %w", ErrNewer, unknown)
	}
	if err != nil {
		return e, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	if e.Time, err = ParseTime(w.Time); err != nil {
		return e, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	if w.Actor == "" || w.Type == "" || w.Body.Kind() != '{' {
		return e, fmt.Errorf("%w: it lacks an actor, a type or a body", ErrMalformed)
	}
	// Format 1 refuses the member whatever its value, so an empty one must not pass for none.
	if w.Voice != nil && (strictjson.Unmarshal(w.Voice, &e.Voice) != nil || e.Voice == "") {
		return e, fmt.Errorf("%w: its voice is no name", ErrMalformed)
	}
	return e, e.readSigning(&w, line)
}

func (e *Event) readSigning(w *wireEvent, line []byte) error {
	if w.Signer != nil && (strictjson.Unmarshal(w.Signer, &e.Signer) != nil || e.Signer.Key() == nil) {
		return fmt.Errorf("%w: its signer is no key", ErrMalformed)
	}
	e.Joins, e.Done = w.Joins != nil, w.Done != nil
	if (e.Joins && string(w.Joins) != "true") || (e.Done && string(w.Done) != "true") {
		return fmt.Errorf("%w: joins and done can only be true", ErrMalformed)
	}
	if w.Sig != nil {
		if _, e.Sig = CutSignature(line); e.Sig == nil {
			return fmt.Errorf("%w: its sig is no signature, or does not end the line", ErrMalformed)
		}
	}
	return nil
}

// ParseTime reads a time that is spelled exactly as [TimeLayout].
func ParseTime(text string) (time.Time, error) {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil || len(text) != len(TimeLayout) || text[len("2006-01-02T15:04:05")] != '.' || text[len(text)-1] != 'Z' {
		return time.Time{}, fmt.Errorf("the time %.40q is not of the form %s", strings.Clone(text), TimeLayout)
	}
	return t, nil
}
