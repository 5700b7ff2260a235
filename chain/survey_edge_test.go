package chain

import (
	"bytes"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAnEscapedKeyContinuesAChangeToo(t *testing.T) {
	line, err := FormatLine(&Event{Link: Link{Head: Head{Seq: 1}}, Actor: "ana", Type: "note", More: true, Body: []byte("{}")})
	line = bytes.Replace(line, []byte(`"more"`), []byte(`"\u006dore"`), 1)
	sum := Sum(line[hashedFrom:])
	hex.Encode(line[len(hashOpen):], sum[:])
	if e, parseErr := ParseLine(line); err != nil || parseErr != nil || !e.More || !continues(line) {
		t.Errorf("more is %v, and continues %v (%v, %v)", e.More, continues(line), err, parseErr)
	}
}

func TestATouchedChainIsReadInFullOnlyOnce(t *testing.T) {
	dir := t.TempDir()
	check := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	check(os.Mkdir(filepath.Join(dir, segmentDir), 0o777))
	turn, err := NewFileLog(dir, FileOptions{}).Begin(t.Context())
	line, lineErr := FormatLine(&Event{Link: Link{Head: Head{Seq: 1}}, Actor: "ana", Type: "note", Body: []byte("{}")})
	check(err, lineErr)
	check(turn.Append(t.Context(), line), turn.End())
	check(os.Chtimes(filepath.Join(dir, markFile), time.Time{}, time.Now().Add(-time.Hour)))

	for _, want := range []bool{true, false} {
		s, err := NewFileLog(dir, FileOptions{}).survey()
		_, pinErr := NewFileLog(dir, FileOptions{}).Pin(t.Context())
		if check(err, pinErr); s.stale != want {
			t.Fatalf("stale is %v, want %v", s.stale, want)
		}
	}
}
