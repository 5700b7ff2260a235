package postgres_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/record/record/internal/dev/pgtest"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/postgres"
	"github.com/record/record/ledger"
)

func TestATurnNeedsOneConnectionOfAPooler(t *testing.T) {
	server := pgtest.Start(t)
	direct := server.URL()
	pooled := server.Pooled(direct, 1)
	behind, ahead := newHost(t, pooled, waiting(20*time.Second)), newHost(t, direct)
	behind.post("first")
	db := openDB(t, pooled)
	for i := range 200 {
		ahead.post(fmt.Sprint("more than comes with the lock ", i))
	}

	turn, err := db.Begin(t.Context())
	check(t, err)
	lines := 0
	for block, err := range db.Read(t.Context(), 1, storage.End) {
		check(t, err)
		lines += strings.Count(string(block.Data), "\n")
	}
	if check(t, turn.End()); lines != 202 {
		t.Fatalf("the holder of the turn read %d lines", lines)
	}
	behind.post("last")
	behind.wantEvents(203)
}

func TestUploadsAtOnceWhereTransactionsAreSerializable(t *testing.T) {
	url := pgtest.Start(t, "default_transaction_isolation = serializable").URL()
	var adding errgroup.Group
	hosts := []*host{newHost(t, url), newHost(t, url), newHost(t, url), newHost(t, url)}
	for i, h := range hosts {
		adding.Go(func() error {
			_, err := h.Add(t.Context(), ledger.AddRequest{Subject: "large", Files: []ledger.File{{Text: strings.Repeat(fmt.Sprint(i), 8<<20)}}})
			return err
		})
	}
	check(t, adding.Wait())
	hosts[0].wantEvents(13)
}

func TestWritersWaitPastAStatementTimeoutAndForAConnection(t *testing.T) {
	server := pgtest.Start(t)
	url := server.URL()
	newHost(t, url)
	server.Query(fmt.Sprintf(`CREATE ROLE few LOGIN PASSWORD '%s' CONNECTION LIMIT 0 IN ROLE pg_read_all_data, pg_write_all_data;
		ALTER ROLE few SET statement_timeout = '2s'`, server.Password))
	limited := regexp.MustCompile(`//\w+:`).ReplaceAllString(url, "//few:")
	if _, err := postgres.Open(t.Context(), limited, time.Millisecond); err == nil || !strings.Contains(err.Error(), "no connection to spare") {
		t.Fatalf("got %v", err)
	}

	turn, err := openDB(t, url+"&stall_timeout=2m").Begin(t.Context())
	check(t, err)
	var writing errgroup.Group
	writing.Go(func() error {
		l, err := ledger.Open(t.Context(), limited, ledger.Options{Actor: "ben", LockWait: 2 * time.Minute})
		if err != nil {
			return err
		}
		defer l.Close()
		_, err = l.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: "words"})
		return err
	})
	time.Sleep(200 * time.Millisecond) // so that it is likely to be turned away first
	server.Query("ALTER ROLE few CONNECTION LIMIT 1")
	server.Await("EXISTS (SELECT FROM pg_stat_activity WHERE usename = 'few' AND wait_event_type = 'Lock' AND query_start < now() - interval '2.5s')")
	check(t, turn.End())
	check(t, writing.Wait())
}

func TestLibpqsParameters(t *testing.T) {
	url := pgtest.Start(t).URL()
	named := strings.Replace(url, "127.0.0.1", "db.invalid", 1)
	newHost(t, named+"&hostaddr=127.0.0.1&keepalives=1&keepalives_idle=30&keepalives_count=3&gssencmode=disable&fallback_application_name=x").post("words")
	for _, parameter := range []string{"gssencmode=require", "sslcrl=revoked.pem", "keepalives=yes", "hostaddr=127.0.0.1,127.0.0.2"} {
		name, _, _ := strings.Cut(parameter, "=")
		if _, err := postgres.Open(t.Context(), url+"&"+parameter, time.Second); !errors.Is(err, postgres.ErrURL) || !strings.Contains(err.Error(), name+" ") {
			t.Errorf("%s gave %q", parameter, err)
		}
	}
}
