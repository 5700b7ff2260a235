package jsonmerge

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func read(t *testing.T, text string) *Value {
	t.Helper()
	if text == "" {
		return nil
	}
	v, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestMerge(t *testing.T) {
	for _, c := range [][4]string{
		{`{"a":1,"b":1}`, `{"a":2,"b":1}`, `{"b":3,"a":1}`, `{"a":2,"b":3}`},
		{`{"a":1}`, `{"a":2}`, `{"a":2}`, `{"a":2}`},
		{`{"a":1,"b":1}`, `{"b":1}`, `{"a":1,"c":null}`, `{"c":null}`},
		{`{"a":{"x":1,"y":1}}`, `{"a":{"x":2,"y":1}}`, `{"a":{"x":1}}`, `{"a":{"x":2}}`},
		{``, `{"a":{"x":1},"s":1}`, `{"a":{"y":1},"s":1}`, `{"a":{"x":1,"y":1},"s":1}`},
		{`{"a":100,"s":"é"}`, `{"a":1.0E2,"s":"\u00e9"}`, `{"a":7,"s":"x"}`, `{"a":7,"s":"x"}`},
		{`{"a":[{"x":1,"y":2}]}`, `{"a":[{"y":2,"x":1}]}`, `{"a":[]}`, `{"a":[]}`},
		{`{"a":0}`, `{"a":-0.0}`, `{"a":1e999999999}`, `{"a":1e999999999}`},
		{`{"a":0.05}`, `{"a":5e-2}`, `{"a":0.5}`, `{"a":0.5}`},

		{`{"a":1,"b":1}`, `{"a":2,"b":2}`, `{"a":3,"b":3}`, `[{/a 2 3} {/b 2 3}]`},
		{`{"a":1}`, `{}`, `{"a":null}`, `[{/a deleted null}]`},
		{`{"a":{"x":1}}`, `{"a":{"x":2}}`, `{}`, `[{/a {"x":2} deleted}]`},
		{`{"a":1}`, `{"a":{"x":1}}`, `{"a":{"y":1}}`, `[{/a {"x":1} {"y":1}}]`},
		{`{"a":[1]}`, `{"a":[1,2]}`, `{"a":[0,1]}`, `[{/a [1,2] [0,1]}]`},
		{``, `{"a/b":{"c":"1"}}`, `{"a/b":{"c":1}}`, `[{/a~1b/c "1" 1}]`},
		{``, `{"id":9007199254740993}`, `{"id":9007199254740992}`, `[{/id 9007199254740993 9007199254740992}]`},
		{``, `{"a":10,"b":-1}`, `{"a":1,"b":1}`, `[{/a 10 1} {/b -1 1}]`},
	} {
		merged, conflicts := Merge(read(t, c[0]), read(t, c[1]), read(t, c[2]))
		got := merged.String()
		if conflicts != nil {
			got = fmt.Sprint(conflicts)
		}
		if got != c[3] {
			t.Errorf("%s and %s from %s: got %s, want %s", c[1], c[2], c[0], got, c[3])
		}
	}
}

func TestReadTakesAFileHoweverItWasSaved(t *testing.T) {
	const text = "\r\n{\r\n\t\"é\": 1\r\n}\r\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, "\uFEFF" + text, utf16} {
		if got := read(t, saved).String(); got != `{"é":1}` {
			t.Errorf("%q reads as %s", saved, got)
		}
	}
}

func TestReadNamesWhatIsWrong(t *testing.T) {
	for _, c := range []struct {
		text, want string
		notObject  bool
	}{
		{"", "not a JSON object", true},
		{"[1]", "not a JSON object", true},
		{"a,b\n", "not a JSON object", true},
		{"{}\n{}\n", "more follows", true},
		{"{\n\"a\":1,\n\"a\":2}", "line 3: duplicate", false},
		{"{\"a\":\n", "unexpected EOF", false},
		{"{\"a\":\"\xe9\"}", "UTF-8", false},
		{`{"a":` + strings.Repeat("[", MaxDepth), "limit of 100", false},
		{"{" + strings.Repeat(" ", MaxSize) + "}", "16 MiB", false},
	} {
		_, err := Read(strings.NewReader(c.text))
		if _, malformed := errors.AsType[*FormatError](err); err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, ErrNotObject) != c.notObject || malformed == c.notObject {
			t.Errorf("%.20q gave %v, want %q", c.text, err, c.want)
		}
	}
}

func FuzzMerge(f *testing.F) {
	f.Add(`{"a":1,"b":{"c":[1,2]}}`, `{"a":1.0,"b":{"d":null}}`, `{"a":"x","e":1e3}`)
	f.Fuzz(func(t *testing.T, baseText, leftText, rightText string) {
		var sides [3]*Value
		for i, text := range []string{baseText, leftText, rightText} {
			var err error
			if sides[i], err = Read(strings.NewReader(text)); err != nil {
				return
			}
		}
		base, left, right := sides[0], sides[1], sides[2]
		if text, err := left.Format(); err != nil || !Equal(read(t, text), left) {
			t.Fatalf("%s is written as %s, %v", left, text, err)
		}
		if merged, _ := Merge(base, base, left); !Equal(merged, left) {
			t.Fatalf("one side's changes alone give %s, not %s", merged, left)
		}
		oneWay, _ := Merge(base, left, right)
		if otherWay, _ := Merge(base, right, left); !Equal(oneWay, otherWay) {
			t.Fatalf("the order of the sides matters: %s and %s", oneWay, otherWay)
		}
	})
}
