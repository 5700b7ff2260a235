package chain_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/record/record/chain"
)

func sampleLine(t testing.TB) []byte {
	t.Helper()
	e := chain.Event{Time: time.UnixMilli(1798192800123), Actor: "ana", Type: "note", More: true, Body: []byte(`{"text":"é<"}`)}
	e.Seq, e.Prev = 14, chain.Sum([]byte("before"))
	line, err := chain.FormatLine(&e)
	if err != nil {
		t.Fatal(err)
	}
	return line
}

func TestEveryFlippedBitOfALineIsCaught(t *testing.T) {
	line := sampleLine(t)
	for i := range 8 * len(line) {
		changed := bytes.Clone(line)
		changed[i/8] ^= 1 << (i % 8)
		if _, err := chain.CheckLine(changed); err == nil {
			t.Errorf("bit %d of byte %d went unnoticed", i%8, i/8)
		}
	}
}

func TestALineThatReadersCouldDisagreeOnIsMalformed(t *testing.T) {
	for name, edit := range map[string][2]string{
		"a key twice":           {`"actor":"ana"`, `"actor":"ana","actor":"ben"`},
		"an escaped key twice":  {`"actor":"ana"`, `"actor":"ana","\u0061ctor":"ben"`},
		"a key twice in a body": {`{"text"`, `{"text":1,"text"`},
		"another case":          {`"actor":"ana"`, `"Actor":"ana"`},
		"both cases":            {`"actor":"ana"`, `"actor":"ana","ACTOR":"ben"`},
		"bad UTF-8":             {`ana`, "an\xff"},
		"half a surrogate pair": {`ana`, `\ud800`},
		"a time with a zone":    {`.123Z`, `.123+00:00`},
		"a time with a comma":   {`.123Z`, `,123Z`},
		"a body that is a list": {`{"text":"é<"}`, `[]`},
		"two values":            {"}}\n", "}}{}\n"},
	} {
		line := strings.Replace(string(sampleLine(t)), edit[0], edit[1], 1)
		if _, err := chain.ParseLine([]byte(line)); !errors.Is(err, chain.ErrMalformed) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAnUnknownMemberAsksForAnUpgrade(t *testing.T) {
	line := strings.Replace(string(sampleLine(t)), `"actor"`, `"signature":"x","actor"`, 1)
	e, err := chain.ParseLine([]byte(line))
	if !errors.Is(err, chain.ErrNewer) || !e.More {
		t.Errorf("got %+v, %v", e, err)
	}
}

func TestALineOverTheLimitIsNotWritten(t *testing.T) {
	e := chain.Event{Actor: "ana", Type: "note", Body: []byte(`{"a":"` + strings.Repeat("x", chain.MaxLine) + `"}`)}
	if _, err := chain.FormatLine(&e); !errors.Is(err, chain.ErrTooLong) {
		t.Errorf("got %v", err)
	}
}

// The quick reader of links and the full one must never see different events.
func FuzzLine(f *testing.F) {
	f.Add(sampleLine(f)[75:])
	f.Add([]byte(`"seq":01,"prev":""}` + "\n"))
	f.Fuzz(func(t *testing.T, hashed []byte) {
		line := append([]byte(`{"hash":"`+chain.Sum(hashed).String()+`",`), hashed...)
		link, broken := chain.CheckLine(line)
		if e, err := chain.ParseLine(line); broken == nil && err == nil && e.Link != link {
			t.Errorf("CheckLine read %+v and ParseLine %+v", link, e.Link)
		}
	})
}
