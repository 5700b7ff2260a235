package chain

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

func TestALineIsSpelledAsAJSONEncoderWould(t *testing.T) {
	for _, e := range []Event{
		{Actor: "ana", Type: "actor.seen", Body: []byte(`{}`)},
		{
			Link: Link{Head: Head{Seq: 12}, Prev: Sum(nil)}, Time: time.Date(2026, 1, 2, 3, 4, 5, 67_999_999, time.FixedZone("", 3600)),
			Actor: "é\"\\\n<\u2028", Type: "\x00", More: true, Request: Request{ID: "\t", Digest: Sum(nil)}, Body: []byte("{ \"a\":\n[1, \"\\u00e9\"] }"),
		},
	} {
		line, err := FormatLine(&e)
		want, wantErr := json.Marshal(wireEvent{e.Hash, e.Seq, e.Prev, e.Time.UTC().Format(TimeLayout), e.Actor, nil, nil, e.Type, nil, e.More, nil, e.Request, e.Body, nil})
		if err != nil || wantErr != nil || string(line) != string(want)+"\n" {
			t.Errorf("got  %s, %v\nwant %s, %v", line, err, want, wantErr)
		}
	}
	for _, e := range []Event{
		{Actor: "\xff", Body: []byte(`{}`)}, {Type: "\xff", Body: []byte(`{}`)}, {Request: Request{ID: "\xff"}, Body: []byte(`{}`)},
		{Body: []byte(`{"a":1,"a":2}`)}, {Body: []byte(`{},"more":true`)}, {Body: []byte("{\"a\":\"\xff\"}")},
	} {
		if line, err := FormatLine(&e); err == nil {
			t.Errorf("wrote %s", line)
		}
	}
}

func TestAnAppendedLineIsTheFormattedOne(t *testing.T) {
	for _, actor := range []string{"ana", strings.Repeat("\x00", 500)} {
		e := Event{Link: Link{Head: Head{Seq: 2}}, Actor: actor, Type: "note", Body: []byte(`{"a":1}`)}
		formatted := e
		want, wantErr := FormatLine(&formatted)
		lines, err := AppendLine([]byte("before\n"), &e)
		if err != nil || wantErr != nil || string(lines) != "before\n"+string(want) || e.Hash != formatted.Hash {
			t.Errorf("got  %s, %v\nwant %s, %v", lines, err, want, wantErr)
		}
	}
	if lines, err := AppendLine([]byte("before\n"), &Event{Body: make([]byte, MaxLine)}); !errors.Is(err, ErrTooLong) || string(lines) != "before\n" {
		t.Errorf("a line over the limit left %d bytes, and gave %v", len(lines), err)
	}
}
