package replay

import (
	"bytes"
	"fmt"
	"os"
	"reflect"
	"testing"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/rulebook"
)

func frozenLines(t testing.TB) [][]byte {
	data, err := os.ReadFile("../../../fixtures/format-1-complete/chain/000000000001.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return bytes.SplitAfter(data[:len(data)-1], []byte("\n"))[:100]
}

// wantNoShortcutShows holds readEvent against the JSON reader alone.
func wantNoShortcutShows(t *testing.T, text []byte) {
	t.Helper()
	link, _ := chain.CheckLine(text)
	got, gotErr := new(names).readEvent(text, link)
	e, wantErr := chain.ParseLine(text)
	want := rules.Event{Event: e}
	if wantErr == nil {
		want, wantErr = rulebook.Decode(e)
	}
	if !reflect.DeepEqual(got, want) || fmt.Sprint(gotErr) != fmt.Sprint(wantErr) {
		t.Fatalf("%q\n got %+v, %v\nwant %+v, %v", text, got, gotErr, want, wantErr)
	}
}

func TestWhatRecordWritesIsPlain(t *testing.T) {
	for _, text := range frozenLines(t) {
		link, _ := chain.CheckLine(text)
		got, ok := new(names).splitPlain(text, link)
		if want, _ := chain.ParseLine(text); !ok || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, ok)
		}
	}
}

func TestAPlainLineWithAnyOneEditReadsAsJSONDoes(t *testing.T) {
	e := chain.Event{
		Actor: "ana", Type: "need.reopened", More: true, Request: chain.Request{ID: "r1"}, Body: []byte(`{"need":"n2"}`),
		Link: chain.Link{Head: chain.Head{Seq: 3}},
	}
	wantEveryEditReadsAsJSONDoes(t, e)
	e.Voice, e.Signer, e.Joins, e.Done, e.Sig = "ana", chain.SignerOf(make([]byte, 32)), true, true, make([]byte, 64)
	wantEveryEditReadsAsJSONDoes(t, e)
}

func wantEveryEditReadsAsJSONDoes(t *testing.T, e chain.Event) {
	text, err := chain.FormatLine(&e)
	if _, plain := new(names).splitPlain(text, e.Link); err != nil || !plain {
		t.Fatalf("%s is not plain: %v", text, err)
	}
	for at := range text {
		for _, edit := range []string{"", " ", `"`, `\`, "\t", "\xff", "é", "A", "0", "{", "}", `},"body":{`, `,"actor":"eve"`} {
			for _, rest := range [][]byte{text[at:], text[at+1:]} {
				wantNoShortcutShows(t, fmt.Appendf(nil, "%s%s%s", text[:at], edit, rest))
			}
		}
	}
}

func FuzzReadEvent(f *testing.F) {
	for _, text := range frozenLines(f) {
		f.Add(text)
	}
	f.Fuzz(wantNoShortcutShows)
}
