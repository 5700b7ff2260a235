package folder

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/record/record/chain"
)

func TestReadGivesAnyRunOfEventsAcrossSegments(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, segmentDir), 0o777); err != nil {
		t.Fatal(err)
	}
	log := NewLog(dir, Options{})
	log.segmentLimit = 400 << 10
	turn, err := log.Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 1))
	var lines [][]byte
	head := chain.Head{}
	for range 30 {
		first := len(lines)
		for i := range 40 {
			size := random.IntN(300)
			if random.IntN(100) == 0 {
				size = random.IntN(400_000)
			}
			e := chain.Event{Actor: "ana", Type: "note", More: i < 39, Body: fmt.Appendf(nil, `{"a":%q}`, strings.Repeat("x", size))}
			e.Seq, e.Prev = head.Seq+1, head.Hash
			line, _ := chain.FormatLine(&e)
			lines, head = append(lines, line), e.Head
		}
		if err := turn.Append(t.Context(), bytes.Join(lines[first:], nil)); err != nil {
			t.Fatal(err)
		}
	}
	if err := turn.Append(t.Context(), lines[0]); err == nil {
		t.Error("a line that does not follow the head was appended")
	}
	if err := turn.End(); err != nil {
		t.Fatal(err)
	}
	if segments, _ := log.segments(); len(segments) < 3 {
		t.Fatalf("only %d segments", len(segments))
	}

	for range 300 {
		from := 1 + random.IntN(len(lines))
		through := min(from+random.IntN(100), len(lines))
		var got []byte
		for block, err := range log.Read(t.Context(), uint64(from), uint64(through)) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, block.Data...)
		}
		if !bytes.Equal(got, bytes.Join(lines[from-1:through], nil)) {
			t.Fatalf("events %d to %d came back wrong", from, through)
		}
	}
	if tip, err := NewLog(dir, Options{}).Pin(t.Context()); err != nil || tip.Head != head || tip.Damage != nil {
		t.Errorf("the tip is %+v, %v", tip, err)
	}
}
