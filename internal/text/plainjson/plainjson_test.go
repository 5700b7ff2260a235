package plainjson_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/text/plainjson"
	"github.com/record/record/internal/text/strictjson"
)

type Inner struct {
	Name  string `json:"name,omitzero"`
	Count uint64 `json:"count"`
}

type sample struct {
	Text string `json:"text"`
	Inner
	Size   int               `json:"size"`
	Yes    bool              `json:"yes"`
	No     bool              `json:"no"`
	Digest artifact.Digest   `json:"digest"`
	List   []string          `json:"list,omitempty"`
	Nested []Inner           `json:"nested,omitempty"`
	Attrs  map[string]string `json:"attrs,omitempty"`
	Linked *Inner            `json:"linked,omitzero"`
	Hidden string            `json:"-"`
}

var readSample = plainjson.For[sample]()

func written(t testing.TB) []byte {
	data, err := json.Marshal(sample{
		Text: "twelve wells in Zürich", Inner: Inner{"a", 0}, Size: 999999999, Yes: true, Digest: artifact.Digest{0xab},
		List: []string{"a1", ""}, Nested: []Inner{{Count: 1}, {"b", 20}}, Attrs: map[string]string{"k": "1", "l": "2"},
	}, json.Deterministic(true))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// agrees reports whether the plain reader took the text, and fails unless the general one then does the same.
func agrees(t *testing.T, data []byte) bool {
	var got, want sample
	if !readSample(data, &got) {
		return false
	}
	if err := strictjson.Unmarshal(data, &want); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%q\n got %+v\nwant %+v, %v", data, got, want, err)
	}
	return true
}

func TestWhatItTakesItReadsAsTheGeneralReaderDoes(t *testing.T) {
	data := written(t)
	if !agrees(t, data) {
		t.Fatalf("it gave up at %s", data)
	}
	edits := []string{
		"", " ", `"`, `\`, `\n`, "\t", "\x7f", "\xff", "é", "A", "0", "k", "-", ".0", "e1", "9999999999999", "{", "}", "[", "]", ",", ":",
		"null", `,"text":"again"`, `,"k":"3"`, `,"linked":{"count":1}`, `,"-":"x"`,
	}
	for at := range data {
		for _, edit := range edits {
			for _, rest := range [][]byte{data[at:], data[at+1:], nil} {
				agrees(t, fmt.Appendf(nil, "%s%s%s", data[:at], edit, rest))
			}
		}
	}
}

func takes[T any](text string) bool { return plainjson.For[T]()([]byte(text), new(T)) }

func TestItGivesUpAtTypesWithRulesOfTheirOwn(t *testing.T) {
	type quoted struct {
		N int `json:"n,string"`
	}
	type timed struct {
		N time.Duration `json:"n"`
	}
	type raw struct {
		N jsontext.Value `json:"n"`
	}
	type shadowed struct {
		Inner
		Count int `json:"count"`
	}
	type tree struct {
		N []tree `json:"n"`
	}
	got := []bool{takes[quoted](`{"n":1}`), takes[timed](`{"n":1}`), takes[raw](`{"n":[1]}`), takes[shadowed](`{"count":1}`), takes[tree](`{"n":[{}]}`)}
	if slices.Contains(got, true) {
		t.Errorf("it took some: %v", got)
	}
}

func TestPrintableLooksAtEveryPlace(t *testing.T) {
	for place := range 19 {
		for c := range 256 {
			text := []byte("~ ]~ [~ ]~ [~ ]~ [~")
			if text[place] = byte(c); plainjson.Printable(text) != (' ' <= c && c <= '~' && c != '\\') {
				t.Fatalf("wrong about %q", text)
			}
		}
	}
}

func FuzzFor(f *testing.F) {
	f.Add(written(f))
	f.Fuzz(func(t *testing.T, data []byte) { agrees(t, data) })
}
