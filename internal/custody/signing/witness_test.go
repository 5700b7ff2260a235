package signing_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/servertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/dev/witnesstest"
	"github.com/record/record/internal/server"
	"github.com/record/record/ledger"
)

func witnessedLedger(t *testing.T) (*ledgertest.Ledger, *witnesstest.Witness) {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	l, w := ledgertest.New(t), witnesstest.Start(t, "example.org/first")
	register(t, l, w)
	return l, w
}

func register(t *testing.T, l *ledgertest.Ledger, w *witnesstest.Witness) {
	added, err := l.AddWitness(t.Context(), w.URL, w.Key, ledger.SignOptions{})
	ledgertest.Check(t, err)
	w.Register(added.Origin, added.PublicKey)
}

func checkpoint(t *testing.T, l *ledgertest.Ledger) ledger.Checkpoint {
	t.Helper()
	c, err := l.Checkpoint(t.Context(), ledger.SignOptions{})
	ledgertest.Check(t, err)
	return c
}

func demand(t *testing.T, l *ledger.Ledger, quorum int, keys ...string) ledger.Report {
	t.Helper()
	report, err := l.Verify(t.Context(), ledger.VerifyOptions{Demand: ledger.WitnessDemand{Witnesses: keys, Quorum: quorum}})
	ledgertest.Check(t, err)
	return report
}

func TestAQuorumCountsDifferentWitnesses(t *testing.T) {
	l, first := witnessedLedger(t)
	second := witnesstest.Start(t, "example.org/second")
	register(t, l, second)
	checkpoint(t, l)
	second.Stop()
	l.Post("while one is down")
	if c := checkpoint(t, l); len(c.Witnesses) != 2 || c.Witnesses[0].Cosigned == c.Witnesses[1].Cosigned {
		t.Fatalf("got %+v", c.Witnesses)
	}
	for quorum, events := range map[int]uint64{0: 1, 1: 2, 2: 1} {
		r := demand(t, l.Ledger, quorum, first.Key, second.Key)
		// The ledger's own clock stands still, on another day.
		if !r.OK || r.Witnessed.Events != events || r.Anchored != events || r.Witnessed.Time.Equal(l.Clock.Now()) || r.Witnessed.Time.Year() < 2020 {
			t.Errorf("with a quorum of %d: %+v, %+v", quorum, r.Faults, r.Witnessed)
		}
	}
	_, err := l.Verify(t.Context(), ledger.VerifyOptions{Demand: ledger.WitnessDemand{Witnesses: []string{first.Key, first.Key}, Quorum: 2}})
	ledgertest.WantCode(t, err, "invalid")
}

func TestAServerHasNewEventsCosigned(t *testing.T) {
	l, w := witnessedLedger(t)
	s := servertest.Start(t, l.Ledger, server.Config{WitnessEvery: 20 * time.Millisecond})
	client := s.Client("bo", ledger.WriteAccess)
	for events := uint64(2); events < 6; events++ {
		_, err := client.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: strings.Repeat("x", int(events))})
		ledgertest.Check(t, err)
		for deadline := time.Now().Add(time.Minute); demand(t, client, 0, w.Key).Anchored < events; time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("event %d was not cosigned", events)
			}
		}
	}
	// Another user has kept nothing, and gets the checkpoint from the server.
	w.Stop()
	t.Setenv("RECORD_CONFIG", t.TempDir())
	if r := demand(t, client, 0, w.Key); !r.OK || r.Witnessed.Events != 5 {
		t.Errorf("got %+v", r)
	}
	s.Stop()
	if kept, _ := os.ReadDir(filepath.Join(l.Location(), "witnessed")); len(kept) != 2 {
		t.Errorf("the timer kept %d checkpoints, and not its first and its last", len(kept))
	}
}

func TestAWitnessThatMisbehavesGetsNothingIntoACheckpoint(t *testing.T) {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	l := ledgertest.New(t)
	plain := checkpoint(t, l)
	someKey, err := l.Checkpoint(t.Context(), ledger.SignOptions{KeyFile: filepath.Join(t.TempDir(), "key")})
	ledgertest.Check(t, err)
	for want, answer := range map[string]http.HandlerFunc{
		"not signed by the key": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("— someone AAAAAAAA\n")) },
		"answered 307": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/other", http.StatusTemporaryRedirect)
		},
		"answered 409":      func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "many", http.StatusConflict) },
		"kept sending":      func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "0", http.StatusConflict) },
		"give its operator": http.NotFound,
	} {
		mock := httptest.NewServer(answer)
		_, err := l.AddWitness(t.Context(), mock.URL, someKey.PublicKey, ledger.SignOptions{})
		ledgertest.Check(t, err)
		if c := checkpoint(t, l); c.Text != plain.Text || len(c.Witnesses) != 1 || !strings.Contains(c.Witnesses[0].Reason, want) {
			t.Errorf("want %q, got %+v", want, c)
		}
		mock.Close()
	}
}

func TestAWitnessThatHangsBlocksNoWrite(t *testing.T) {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	l := ledgertest.New(t)
	asked, answer := make(chan struct{}), make(chan struct{})
	mock := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		close(asked)
		<-answer
	}))
	defer mock.Close()
	defer close(answer)
	_, err := l.AddWitness(t.Context(), mock.URL, checkpoint(t, l).PublicKey, ledger.SignOptions{})
	ledgertest.Check(t, err)
	ctx, giveUp := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := l.Checkpoint(ctx, ledger.SignOptions{})
		ended <- err
	}()
	<-asked
	l.Post("meanwhile")
	giveUp()
	<-ended //nolint:errcheck // it was given up
}

func TestALedgerThatBeganInFormat1KeepsItsKey(t *testing.T) {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	dir := t.TempDir()
	ledgertest.Check(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "fixtures", "format-1"))))
	l, err := ledger.Open(t.Context(), dir, ledger.Options{Actor: "ana"})
	ledgertest.Check(t, err)
	defer l.Close()
	_, err = l.InitTrust(t.Context()) // which upgrades it
	ledgertest.Check(t, err)
	if c, err := l.Checkpoint(t.Context(), ledger.SignOptions{}); err != nil || !strings.HasPrefix(c.PublicKey, "record+") {
		t.Errorf("got %s, %v", c.PublicKey, err)
	}
	if report, err := l.Verify(t.Context(), ledger.VerifyOptions{}); err != nil || !report.OK || report.Signed.ByActor != 1 {
		t.Errorf("got %+v, %v", report, err)
	}
}
