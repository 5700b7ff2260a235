package audit_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/ledger"
)

// A sample is a ledger of ten events in the segments 1, 5 and 8, with the artifacts a4, a7 and a10.
type sample struct {
	*ledgertest.Ledger
	t       *testing.T
	lines   [][]byte // lines[0] is event 1
	digests []artifact.Digest
}

func newSample(t *testing.T) *sample {
	s := &sample{Ledger: ledgertest.New(t), t: t}
	for _, text := range []string{"one\ntwo\n", "three\r\nfour\r\n", "five"} {
		s.digests = append(s.digests, s.Fulfil(s.Take(s.Post(text)), text).Digest)
	}
	s.lines = s.Lines()
	s.write(1, 1, 2, 3, 4)
	s.write(5, 5, 6, 7)
	s.write(8, 8, 9, 10)
	// The next turn finds the events in their new files, and marks them there.
	turn, err := folder.NewLog(s.Location(), folder.Options{}).Begin(t.Context())
	ledgertest.Check(t, err)
	ledgertest.Check(t, turn.End())
	s.Ledger = s.Another()
	return s
}

func (s *sample) write(segment int, events ...int) {
	var lines [][]byte
	for _, seq := range events {
		lines = append(lines, s.lines[seq-1])
	}
	s.Overwrite(s.Segment(segment), lines...)
}

func (s *sample) pack() string {
	return filepath.Join(s.Location(), "objects", "packs", "0000000001.pack")
}

func (s *sample) edit(path, old, text string) {
	data, err := os.ReadFile(path)
	ledgertest.Check(s.t, err)
	s.Overwrite(path, bytes.ReplaceAll(data, []byte(old), []byte(text)))
}

// rewrite gives some events another actor and sound hashes, and links them to each other.
func (s *sample) rewrite(first, last int) {
	for seq := first; seq <= last; seq++ {
		e, _ := chain.ParseLine(s.lines[seq-1])
		before, _ := chain.CheckLine(s.lines[seq-2])
		e.Actor, e.Prev = "mallory", before.Hash
		s.lines[seq-1], _ = chain.FormatLine(&e)
	}
	s.write(5, 5, 6, 7)
	s.write(8, 8, 9, 10)
}

var damages = []struct {
	name   string
	do     func(*sample)
	faults string // codes and seqs
	says   string
}{
	{"changed event", func(s *sample) { s.edit(s.Segment(5), "three", "thrice") }, "bad-hash 5", "event 5 (chain/000000000005.jsonl line 1) was changed"},
	{"changed seq", func(s *sample) { s.edit(s.Segment(5), `"seq":6`, `"seq":9`) }, "bad-hash 6", "event 6"},
	{"split line", func(s *sample) { s.edit(s.Segment(5), "three", "thr\ne") }, "bad-hash 5, malformed-event 5", "changed beyond reading"},
	{"deleted event", func(s *sample) { s.write(5, 5, 7) }, "missing-event 6", "event 6: missing before chain/000000000005.jsonl line 2"},
	{"repeated event", func(s *sample) { s.write(5, 5, 6, 6, 7) }, "repeated-event 6", "event 6 (chain/000000000005.jsonl line 3): repeated"},
	{"repeated last event", func(s *sample) { s.write(8, 8, 9, 10, 10) }, "repeated-event 10", "repeated"},
	{"swapped events", func(s *sample) { s.write(5, 5, 7, 6) }, "reordered-event 6", "out of order, stored after event 7"},
	{"deleted segment", func(s *sample) { s.Remove("chain/000000000005.jsonl") }, "missing-event 5", "events 5 to 7: missing"},
	{"deleted first segment", func(s *sample) { s.Remove("chain/000000000001.jsonl") }, "missing-event 1", "events 1 to 4: missing"},
	{"repeated segment", func(s *sample) { s.write(11, 5, 6, 7) }, "repeated-event 5", "events 5 to 7 (chain/000000000011.jsonl lines 1 to 3): repeated"},
	{"swapped segments", func(s *sample) { s.write(5, 8, 9, 10); s.write(8, 5, 6, 7) }, "reordered-event 5", "events 5 to 7"},
	{"renamed segment", func(s *sample) { _ = os.Rename(s.Segment(5), s.Segment(6)) }, "misnamed-segment 5", "starts with event 5"},
	{"cut tail", func(s *sample) { s.write(8, 8) }, "cut-tail 9", "ends at event 8, but event 10 was acknowledged"},
	{"deleted last segment", func(s *sample) { s.Remove("chain/000000000008.jsonl") }, "cut-tail 8", "tail is cut off"},
	{"cut line", func(s *sample) { s.lines[9] = s.lines[9][:200]; s.write(8, 8, 9, 10) }, "cut-event 10", "cut short"},
	{"converted segment", func(s *sample) { s.edit(s.Segment(5), "\n", "\r\n") }, "line-endings 5", "line endings were converted"},
	{"byte order mark", func(s *sample) { s.lines[4] = append([]byte("\uFEFF"), s.lines[4]...); s.write(5, 5, 6, 7) }, "malformed-event 5", "byte order mark"},
	{"rehashed event", func(s *sample) { s.rewrite(5, 5) }, "bad-link 6", "does not link"},
	{"rehashed tail", func(s *sample) { s.rewrite(5, 10) }, "rewritten 10", "the chain was rewritten"},
	{"missing object", func(s *sample) { _ = os.Remove(s.Object(s.digests[1])) }, "missing-object 7", "of a7 is missing"},
	{"changed object", func(s *sample) { s.edit(s.Object(s.digests[2]), "five", "fire") }, "bad-object 10", "of a10 was changed"},
	{"object converted to CRLF", func(s *sample) { s.edit(s.Object(s.digests[0]), "\n", "\r\n") }, "line-endings 4", "of a4 had its line endings converted"},
	{"object converted to LF", func(s *sample) { s.edit(s.Object(s.digests[1]), "\r\n", "\n") }, "line-endings 7", "of a7 had its line endings converted"},
	{"object changed in a pack", func(s *sample) { s.edit(s.pack(), "five", "fire") }, "bad-object 10", "of a10 was changed"},
	{"object grown in a pack", func(s *sample) { s.edit(s.pack(), "three", "thirteen") }, "bad-object 7", "of a7 was changed"},
	{"object with a bad header", func(s *sample) { s.edit(s.pack(), " 000013 ", " 000106 ") }, "missing-object 7", "of a7 is missing"},
	{"objects in a lost pack", func(s *sample) { _ = os.Remove(s.pack()) }, "missing-object 4, missing-object 7, missing-object 10", "of a4 is missing"},
	{"object in a cut pack", func(s *sample) { s.edit(s.pack(), "five\n", "fi") }, "bad-object 10", "of a10 was changed"},
	{"objects in a converted pack", func(s *sample) { s.edit(s.pack(), "\n", "\r\n") }, "line-endings 4, line-endings 7", "of a4 had its line endings converted"},
	{"several at once", func(s *sample) {
		s.edit(s.Segment(1), "one", "eno")
		s.write(5, 5, 7)
		s.write(8, 8, 9)
		_ = os.Remove(s.Object(s.digests[0]))
	}, "bad-hash 2, missing-object 4, missing-event 6, cut-tail 10", "event 2"},
}

func summary(report ledger.Report) string {
	var faults []string
	for _, fault := range report.Faults {
		faults = append(faults, fmt.Sprint(fault.Code, " ", fault.Seq))
	}
	return strings.Join(faults, ", ")
}

func TestEachDamageIsNamedAndRepaired(t *testing.T) {
	for _, damage := range damages {
		t.Run(damage.name, func(t *testing.T) {
			t.Parallel()
			s, backup := newSample(t), filepath.Join(t.TempDir(), "backup")
			whole := slices.Clone(s.lines)
			_, err := s.Copy(t.Context(), backup, ledger.CopyOptions{})
			ledgertest.Check(t, err)
			damage.do(s)

			s.Ledger = s.Another()
			if got := summary(s.Audit()); got != damage.faults {
				t.Errorf("verify found %s, want %s", got, damage.faults)
			}
			s.WantFault(damage.says)
			quick, err := s.Verify(t.Context(), ledger.VerifyOptions{Quick: true})
			if ofObject := strings.Contains(damage.name, "object"); err != nil || quick.OK != ofObject {
				t.Errorf("a quick check gave %+v, %v", quick, err)
			}

			repaired, err := s.Repair(t.Context(), backup)
			if err != nil || !repaired.OK || !slices.EqualFunc(s.Lines(), whole, bytes.Equal) {
				t.Fatalf("repair gave %+v, %v", repaired, err)
			}
			s.Post("life goes on")
			s.WantSound()
		})
	}
}

func TestAnyChangedByteIsCaught(t *testing.T) {
	s := newSample(t)
	// Without a mark a changed tail must still not pass for a torn one.
	s.Remove("durable", "lock")
	for _, path := range []string{s.Segment(8), s.Object(s.digests[0])} {
		whole, err := os.ReadFile(path)
		ledgertest.Check(t, err)
		s.Overwrite(path, whole)
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		ledgertest.Check(t, err)
		for at, b := range whole {
			// 0x20 changes a letter's case, which hex digits must not survive.
			for _, other := range [][]byte{{b ^ 1}, {b ^ 0x20}, {b}} {
				if _, err = f.WriteAt(other, int64(at)); other[0] == b {
					break
				}
				report, verifyErr := s.Verify(t.Context(), ledger.VerifyOptions{Quick: path == s.Segment(8)})
				if err != nil || verifyErr != nil || report.OK {
					t.Fatalf("byte %d of %s became %q unnoticed: %v, %v", at, path, other, err, verifyErr)
				}
			}
		}
		ledgertest.Check(t, f.Close())
	}
	s.WantSound()
}
