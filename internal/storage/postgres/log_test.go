package postgres

import (
	"bytes"
	"testing"

	"github.com/record/record/chain"
)

func TestAnEscapedKeyLeavesAChangeUnfinished(t *testing.T) {
	event := chain.Event{Actor: "ana", Type: "note", More: true, Body: []byte("{}")}
	event.Seq = 1
	line, err := chain.FormatLine(&event)
	if err != nil {
		t.Fatal(err)
	}
	line = bytes.Replace(line, []byte(`"more"`), []byte(`"\u006dore"`), 1)
	_, hashed, _ := bytes.Cut(line, []byte(","))
	copy(line[len(`{"hash":"`):], chain.Sum(hashed).String())
	if head, whole := endOfChange(line); head.Seq != 1 || whole {
		t.Errorf("event %d ends its change: %v", head.Seq, whole)
	}
}
