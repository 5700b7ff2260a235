package audit_test

import (
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/storage/signkey"
	"github.com/record/record/ledger"
)

func sinceLast(t *testing.T, l *ledgertest.Ledger) ledger.Report {
	t.Helper()
	report, err := l.Verify(t.Context(), ledger.VerifyOptions{SinceLast: true})
	ledgertest.Check(t, err)
	return report
}

// growing shows a finished ledger as it was at an earlier event, and notes the oldest event that is read.
type growing struct {
	*folder.Folder
	head   chain.Head
	oldest *uint64
}

func (g growing) Pin(context.Context) (storage.Tip, error) { return storage.Tip{Head: g.head}, nil }

func (g growing) Read(ctx context.Context, from, through uint64) iter.Seq2[storage.Block, error] {
	*g.oldest = min(*g.oldest, from)
	return g.Folder.Read(ctx, from, min(through, g.head.Seq))
}

func (growing) Open(context.Context, artifact.Digest) (io.ReadCloser, error) {
	return nil, artifact.ErrMissing
}

func TestEveryKindOfEventIsAuditedFromTheKeptStateAlone(t *testing.T) {
	frozen, dir := folder.Open(filepath.Join(testenv.Root(), "fixtures", "format-1-complete"), folder.Options{}), t.TempDir()
	var last uint64
	for line, err := range replay.Lines(t.Context(), frozen, 1, storage.End, replay.Bodies) {
		ledgertest.Check(t, err)
		if line.More || (line.Seq < last+3 && last > 0) {
			continue
		}
		place := growing{frozen, line.Head, new(storage.End)}
		trail, err := audit.OpenTrail(t.Context(), dir, time.Minute)
		ledgertest.Check(t, err)
		result, err := trail.Run(t.Context(), audit.Options{Log: place, Store: place, Progress: func(string, int64, int64) {}, LeftOut: func(artifact.Digest) bool { return true }})
		if err != nil || len(result.Faults) > 0 || !result.Replayed || result.Since != last || result.Head != line.Head {
			t.Fatalf("from event %d to %d: %+v, %v", last, line.Seq, result, err)
		}
		ledgertest.Check(t, trail.Keep(t.Context(), place, result))
		ledgertest.Check(t, trail.Close())
		if *place.oldest < last {
			t.Fatalf("going on from event %d, it read event %d", last, *place.oldest)
		}
		last = line.Seq
	}
	if last < 150 {
		t.Errorf("it ended at event %d", last)
	}
}

func TestAnAuditSinceTheLastDoesNotBelieveTheIndex(t *testing.T) {
	t.Setenv("RECORD_CACHE", t.TempDir())
	s := newSample(t)
	sinceLast(t, s.Ledger)
	tamperWithIndex(t, s.Location(), index.Routine, func(s *state.State) {
		work.Needs.Put(s, state.ID("n99"), work.Need{ID: "n99", Status: work.Open})
	})
	s.Forge(work.ClaimGranted{Need: "n99", TokenHash: work.HashToken("made up"), Expires: rules.At(s.Clock.Now().Add(time.Hour))})
	for range 2 {
		if report := sinceLast(t, s.Ledger); summary(report) != "broken-rule 11" || report.Since != 10 {
			t.Errorf("it found %+v", report)
		}
	}
}

func TestAnAuditSinceTheLastChecksSignatures(t *testing.T) {
	t.Setenv("RECORD_CACHE", t.TempDir())
	l, root := ledgertest.NewSigned(t)
	for i := range 3 {
		l.Post(fmt.Sprint(i))
		if report, full := sinceLast(t, l), l.Audit(); !report.OK || report.Signed != full.Signed || (report.Since == 0) != (i == 0) {
			t.Fatalf("it found %+v, and a full audit %+v", report, full)
		}
	}
	for key, want := range map[string]bool{string(root.PublicKey): true, string(ledgertest.NewKey(t).Public): false} {
		if report, err := l.Verify(t.Context(), ledger.VerifyOptions{SinceLast: true, SignedBy: key}); err != nil || report.OK != want {
			t.Errorf("demanding the root %s gave %+v, %v", key, report, err)
		}
	}

	ana, err := signkey.Load(filepath.Join(os.Getenv("RECORD_CONFIG"), "signing.key"))
	ledgertest.Check(t, err)
	l.ForgeLines(func(e *chain.Event) ([]byte, error) { return chain.SignLine(e, "another-ledger", ana.Private) },
		chain.Event{Voice: "ana", Signer: ana.Public, Type: actor.Seen{}.EventType(), Body: []byte("{}")})
	if report := sinceLast(t, l); summary(report) != "bad-signature 6" || report.Since != 5 {
		t.Errorf("it found %+v", report)
	}
}

// Each round adds ten events to a ledger, and times the audit of those by a new handle.
func BenchmarkVerifySinceLast(b *testing.B) {
	for _, events := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(events), func(b *testing.B) {
			b.Setenv("RECORD_CACHE", b.TempDir())
			dir := ledgertest.LargeWithObjects(b, events)
			open := func() *ledger.Ledger {
				l, err := ledger.Open(b.Context(), dir, ledger.Options{Actor: "ana"})
				ledgertest.Check(b, err)
				return l
			}
			verify := func() {
				l := open()
				defer l.Close()
				if report, err := l.Verify(b.Context(), ledger.VerifyOptions{SinceLast: true}); err != nil || !report.OK {
					b.Fatalf("%+v, %v", report, err)
				}
			}
			writer := open()
			defer writer.Close()
			verify()
			for round := 0; b.Loop(); round++ {
				b.StopTimer()
				for i := range 10 {
					_, err := writer.PostNeed(b.Context(), ledger.PostNeedRequest{Kind: "more", Subject: fmt.Sprint(round, " ", i)})
					ledgertest.Check(b, err)
				}
				b.StartTimer()
				verify()
			}
		})
	}
}
