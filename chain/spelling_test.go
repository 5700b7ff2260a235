package chain

import (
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
