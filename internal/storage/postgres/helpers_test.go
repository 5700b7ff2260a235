package postgres_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/storage/postgres"
	"github.com/record/record/ledger"
)

var (
	check    = ledgertest.Check
	wantCode = ledgertest.WantCode
)

// A host is a handle with an index of its own, as if on another machine.
type host struct {
	*ledger.Ledger
	t     testing.TB
	cache string

	mu      sync.Mutex
	notices []string
}

// newHost opens the ledger at url, and makes it if there is none.
func newHost(t testing.TB, url string, options ...func(*ledger.Options)) *host {
	t.Helper()
	return hostWithCache(t, t.TempDir(), url, options...)
}

func hostWithCache(t testing.TB, cache, url string, options ...func(*ledger.Options)) *host {
	t.Helper()
	t.Setenv("RECORD_CACHE", cache)
	h := &host{t: t, cache: cache}
	o := ledger.Options{Actor: "ana", Notify: func(message string) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.notices = append(h.notices, message)
	}}
	for _, set := range options {
		set(&o)
	}
	var err error
	if h.Ledger, err = ledger.Open(t.Context(), url, o); ledger.Code(err) == "no-ledger" {
		h.Ledger, err = ledger.Init(t.Context(), url, ledger.Settings{}, o)
	}
	check(t, err)
	t.Cleanup(func() { check(t, h.Close()) })
	return h
}

func waiting(d time.Duration) func(*ledger.Options) {
	return func(o *ledger.Options) { o.LockWait = d }
}

func (h *host) tryPost(subject string) (string, error) {
	n, err := h.PostNeed(h.t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: subject})
	return n.ID, err
}

func (h *host) post(subject string) string {
	h.t.Helper()
	id, err := h.tryPost(subject)
	check(h.t, err)
	return id
}

// postLater posts in the background.
func (h *host) postLater(subject string) <-chan error {
	done := make(chan error, 1)
	go func() {
		_, err := h.tryPost(subject)
		done <- err
	}()
	return done
}

func (h *host) report() ledger.Report {
	h.t.Helper()
	report, err := h.Verify(h.t.Context(), ledger.VerifyOptions{})
	check(h.t, err)
	return report
}

// wantEvents fails the test unless the ledger verifies, and has that many events.
func (h *host) wantEvents(n int) {
	h.t.Helper()
	if report := h.report(); !report.OK || report.Events != uint64(n) {
		h.t.Fatalf("the ledger has %d events and the faults %+v, want %d and none", report.Events, report.Faults, n)
	}
}

func (h *host) wantNotice(text string) {
	h.t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if !strings.Contains(fmt.Sprint(h.notices), text) {
		h.t.Errorf("the notices are %q, want one with %q", h.notices, text)
	}
}

func openDB(t testing.TB, url string) *postgres.DB {
	t.Helper()
	db, err := postgres.Create(t.Context(), url, time.Minute)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

func schemaOf(url string) string {
	_, schema, _ := strings.Cut(url, "schema=")
	schema, _, _ = strings.Cut(schema, "&")
	return schema
}

// A developer's PG variables must not redirect a test.
func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PG") {
			_ = os.Unsetenv(name)
		}
	}
	m.Run()
}
