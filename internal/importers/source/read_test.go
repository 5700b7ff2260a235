package source

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func collect(read func(string, io.Reader, Visit) error, text io.Reader) (string, error) {
	var seen []string
	err := read("f", text, func(at Place, record []byte) error {
		seen = append(seen, fmt.Sprintf("%d=%s", at.Line, record))
		return nil
	})
	return strings.Join(seen, " "), err
}

func TestValuesKnowTheirLines(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "",
		"[]":                           "",
		"{}\r\n\r\n{\"a\":1}":          `1={} 3={"a":1}`,
		"[\n {},\n\n {\n}\n]\n[{}] {}": "2={} 4={\n} 7={} 7={}",
	} {
		for _, reader := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			if got, err := collect(values, reader); got != want || err != nil {
				t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
			}
		}
	}
}

func TestValuesNameTheFaultyLine(t *testing.T) {
	for text, want := range map[string]string{
		"{}\n{\"a\":\n":         "f:2: the JSON is cut short",
		"[{},\n{}":              "f:2: the JSON is cut short",
		"{}\n\nevents\n{}":      "f:3: not valid JSON",
		"{}\n{\"a\":1\n{}\n":    "f:2: not valid JSON",
		"{}\n]":                 "f:2: not valid JSON",
		"{\n\"a\":1,\n\"a\":2}": `f:1: the field "a" appears twice (on line 3)`,
		"{}\n{\"a\":\"\xe9\"}":  "f:2: the text is not UTF-8",
	} {
		_, err := collect(values, strings.NewReader(text))
		if _, ok := errors.AsType[*Error](err); !ok || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v; want %q", text, err, want)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 'x'
	}
	return len(p), nil
}

func TestAnEndlessRecordIsRefused(t *testing.T) {
	for _, read := range []func(string, io.Reader, Visit) error{lines, values} {
		_, err := collect(read, io.MultiReader(strings.NewReader(`{"a":"`), endless{}))
		if err == nil || !strings.HasPrefix(err.Error(), "f:1: the record is larger than 64 MiB") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAFillingReaderJoinsShortReads(t *testing.T) {
	r, p := filling{iotest.OneByteReader(strings.NewReader("abcde"))}, make([]byte, 4)
	if n, err := r.Read(p); n != 4 || err != nil {
		t.Errorf("got %d, %v", n, err)
	}
	if n, err := r.Read(p); n != 1 || !errors.Is(err, io.EOF) {
		t.Errorf("at the end got %d, %v", n, err)
	}
}

func TestTimeSpellings(t *testing.T) {
	want := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	for _, text := range []string{
		"2026-03-02T09:00:00Z", "2026-03-02t09:00:00.000z", "2026-03-02 09:00:00", "2026-03-02T09:00Z",
		"2026-03-02T10:00:00+01:00", "2026-03-02T04:00:00-0500", "2026-03-02 11:00:00+02",
	} {
		if got, err := (Place{}).Time("t", text); !got.Equal(want) || err != nil {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	if _, err := (Place{}).Time("t", "02/03/2026 09:00"); err == nil {
		t.Error("an ambiguous date was read")
	}
}

func FuzzValues(f *testing.F) {
	f.Add("[\n{\"a\":1},\n{}]\n{}")
	f.Fuzz(func(t *testing.T, text string) {
		rows := strings.Split(text, "\n")
		err := values("f", strings.NewReader(text), func(at Place, record []byte) error {
			if first, _, _ := strings.Cut(string(record), "\n"); !strings.Contains(rows[at.Line-1], first) {
				t.Fatalf("%q is not on line %d", record, at.Line)
			}
			return nil
		})
		if fault, ok := errors.AsType[*Error](err); err != nil && (!ok || fault.At.Line > len(rows)) {
			t.Fatalf("%v", err)
		}
	})
}
