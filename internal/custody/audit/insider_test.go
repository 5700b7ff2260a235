package audit_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/engine/views"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/ledger"
)

func TestWellHashedEventsThatBreakRulesAreAllListed(t *testing.T) {
	l := ledgertest.New(t)
	stored := l.Fulfil(l.Take(l.Post("first")), "bytes").Content
	stale := l.Take(l.Post("second"))
	l.Clock.Step(time.Hour)
	live := l.Take(stale.Need)
	result := func(need string, grant ledger.Grant, content artifact.Content) work.ArtifactSubmitted {
		return work.ArtifactSubmitted{Status: work.Accepted, Record: artifact.Record{Need: need, Claim: grant.ID, TokenHash: work.HashToken(grant.Token), Content: content}}
	}
	l.Forge(result("", live, stored))
	l.Forge(result(stale.Need, stale, stored))
	l.Forge(work.ClaimGranted{Need: live.Need, TokenHash: work.HashToken("another"), Expires: rules.At(live.Expires)})
	l.ForgeEvents(chain.Event{Type: "need.posted", Body: []byte(`{"Kind":"count"}`)})
	stored.Size++
	l.Forge(result(live.Need, live, stored))

	if got, want := summary(l.Audit()), "broken-rule 8, broken-rule 9, broken-rule 10, invalid-event 11, wrong-content 12"; got != want {
		t.Errorf("verify found %s, want %s", got, want)
	}
	for _, text := range []string{"it has no need", "so it must be lease-lost", "has a live claim already", "in another spelling", "another SHA-256 or size"} {
		l.WantFault(text)
	}
	_, err := l.Another().PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: "more"})
	ledgertest.WantCode(t, err, "damaged")
}

func TestANewerLedgerStillHasItsHashesChecked(t *testing.T) {
	l := ledgertest.New(t)
	l.ForgeEvents(chain.Event{Type: "need.wished", Body: []byte(`{}`)})
	l.Forge(work.NeedReopened{Need: "n2"})
	report, err := l.Verify(t.Context(), ledger.VerifyOptions{})
	if ledgertest.WantCode(t, err, "needs-upgrade"); report.OK || report.Events != 3 || len(report.Faults) > 0 {
		t.Errorf("got %+v", report)
	}
	_, err = l.Copy(t.Context(), filepath.Join(t.TempDir(), "backup"), ledger.CopyOptions{})
	ledgertest.WantCode(t, err, "needs-upgrade")

	lines := l.Lines()
	l.Overwrite(l.Segment(1), lines[0], lines[1], []byte(strings.Replace(string(lines[2]), "n2", "n1", 1)))
	l.WantFault("event 3")
}

func TestAChangedLastEventIsNotAlsoCalledACutTail(t *testing.T) {
	s := newSample(t)
	t.Setenv("RECORD_CONFIG", t.TempDir())
	signed, err := s.Checkpoint(t.Context(), ledger.SignOptions{})
	ledgertest.Check(t, err)
	s.edit(s.Segment(8), "result.txt", "resolt.txt")
	report, err := s.Verify(t.Context(), ledger.VerifyOptions{Checkpoint: []byte(signed.Text), Trust: signed.PublicKey})
	if err != nil || summary(report) != "bad-hash 10" || report.Events != 10 || report.Anchored != 0 {
		t.Errorf("got %+v, %v", report, err)
	}
}

func tamperWithIndex(t *testing.T, sample string, pace index.Pace, tamper func(*state.State)) {
	x, err := index.Open(t.Context(), filepath.Join(sample, "index"), time.Minute)
	ledgertest.Check(t, err)
	ledgertest.Check(t, replay.Advance(t.Context(), folder.NewLog(sample, folder.Options{}), x.State, 10, 10))
	x.LargeTable = 0
	tamper(x.State)
	ledgertest.Check(t, x.Fold(t.Context(), pace))
	ledgertest.Check(t, x.Close())
}

func addNeed(s *state.State) { work.Needs.Put(s, state.ID("n99"), work.Need{}) }

func TestATamperedIndexIsCaught(t *testing.T) {
	for name, tamper := range map[string]func(*state.State){
		"untouched": func(*state.State) {},
		"changed": func(s *state.State) {
			n, _ := work.Needs.Get(s, state.ID("n2"))
			n.Status = work.Open
			work.Needs.Put(s, state.ID("n2"), n)
		},
		"deleted early": func(s *state.State) { work.Artifacts.Delete(s, state.ID("a4")) },
		"deleted late":  func(s *state.State) { work.Artifacts.Delete(s, state.ID("a10")) },
		"added":         addNeed,
		"in a view": func(s *state.State) {
			views.Apply(s, &rules.Event{Content: work.NeedPosted{Subject: "never posted"}})
		},
	} {
		s := newSample(t)
		tamperWithIndex(t, s.Location(), index.Routine, tamper)

		for _, memory := range []int{1 << 20, 0} {
			audit.SpillAt(t, memory)
			report := s.Audit()
			compared := slices.ContainsFunc(report.Checked, func(text string) bool { return strings.Contains(text, "row by row") })
			if untouched := name == "untouched"; compared != untouched || (summary(report) == "index-mismatch 0") == untouched {
				t.Errorf("%s, with %d bytes in memory: %+v", name, memory, report)
			}
		}
		if repaired, err := s.Repair(t.Context(), s.Location()); err != nil || !repaired.OK || s.Need("n2").Status != "fulfilled" {
			t.Errorf("%s: repair gave %+v, %v", name, repaired, err)
		}
	}
}

func TestAWrongRowCannotHideBehindAMissingFileOfTheIndex(t *testing.T) {
	s := newSample(t)
	tamperWithIndex(t, s.Location(), index.LastOfMany, addNeed)

	tables, err := filepath.Glob(filepath.Join(s.Location(), "index", "*.sst"))
	ledgertest.Check(t, err)
	caught := 0
	for _, table := range tables {
		ledgertest.Check(t, os.Rename(table, table+".away"))
		if summary(s.Audit()) == "index-mismatch 0" {
			caught++
		}
		ledgertest.Check(t, os.Rename(table+".away", table))
	}
	// Without the file that has its stamp, no command uses the index.
	if caught == 0 || caught != len(tables)-1 {
		t.Errorf("%d of %d missing files were faults", caught, len(tables))
	}
}

// interrupted runs a step just before the first object is opened.
type interrupted struct {
	storage.Store
	step func()
}

func (s interrupted) Open(ctx context.Context, d artifact.Digest) (io.ReadCloser, error) {
	s.step()
	return s.Store.Open(ctx, d)
}

func TestARedactionDuringAnAuditIsNoFault(t *testing.T) {
	l := ledgertest.New(t)
	a := l.Fulfil(l.Take(l.Post("settings")), "secret")
	redact := sync.OnceFunc(func() {
		if _, err := l.Redact(t.Context(), ledger.RedactRequest{ID: a.ID, Reason: "leaked"}); err != nil {
			t.Error(err)
		}
	})
	result, err := audit.Run(t.Context(), audit.Options{
		Log:      folder.NewLog(l.Location(), folder.Options{}),
		Store:    interrupted{folder.NewObjects(filepath.Join(l.Location(), "objects")), redact},
		Progress: func(string, int64, int64) {},
	})
	if err != nil || len(result.Faults) > 0 || result.Head.Seq != 4 || result.Objects != 0 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestALongAuditShowsProgressAndCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	l, err := ledger.Open(ctx, ledgertest.Large(t, 15_000), ledger.Options{Progress: func(_ string, done, total int64) {
		if done > 0 && done < total {
			cancel()
		}
	}})
	ledgertest.Check(t, err)
	defer l.Close()
	_, err = l.Verify(ctx, ledger.VerifyOptions{})
	ledgertest.WantCode(t, err, "cancelled")
}
