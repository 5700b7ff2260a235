package folder

import (
	"bytes"
	"encoding/hex"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/record/record/chain"
)

func TestAnEscapedKeyContinuesAChangeToo(t *testing.T) {
	line, err := chain.FormatLine(&chain.Event{Link: chain.Link{Head: chain.Head{Seq: 1}}, Actor: "ana", Type: "note", More: true, Body: []byte("{}")})
	line = bytes.Replace(line, []byte(`"more"`), []byte(`"\u006dore"`), 1)
	sum := chain.Sum(line[75:])
	hex.Encode(line[9:], sum[:])
	if e, parseErr := chain.ParseLine(line); err != nil || parseErr != nil || !e.More || !continues(line) {
		t.Errorf("more is %v, and continues %v (%v, %v)", e.More, continues(line), err, parseErr)
	}
}

func TestATouchedChainIsReadInFullOnlyOnce(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, segmentDir), 0o777))
	turn, err := NewLog(dir, Options{}).Begin(t.Context())
	line, lineErr := chain.FormatLine(&chain.Event{Link: chain.Link{Head: chain.Head{Seq: 1}}, Actor: "ana", Type: "note", Body: []byte("{}")})
	must(t, err, lineErr)
	must(t, turn.Append(t.Context(), line), turn.End())
	must(t, os.Chtimes(filepath.Join(dir, markFile), time.Time{}, time.Now().Add(-time.Hour)))

	for _, want := range []bool{true, false} {
		s, err := NewLog(dir, Options{}).survey()
		_, pinErr := NewLog(dir, Options{}).Pin(t.Context())
		if must(t, err, pinErr); s.stale != want {
			t.Fatalf("stale is %v, want %v", s.stale, want)
		}
	}
}
