package postgres_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/record/record/internal/dev/pgtest"
	"github.com/record/record/ledger"
)

func TestOpen(t *testing.T) {
	server := pgtest.Start(t)
	t.Setenv("RECORD_CACHE", t.TempDir())
	base := server.DatabaseURL()
	changed := func(from, to string) string { return strings.Replace(base, from, to, 1) }
	as := func(role string) string { return changed("keeper:", role+":") }
	for _, role := range []string{"stranger", "reader", "writer", "owner"} {
		server.Query(fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s'", role, server.Password))
	}

	t.Run("each refusal names its cause, and no password", func(t *testing.T) {
		server.Query("CREATE SCHEMA shop; CREATE TABLE shop.events (id int)")
		closed := newRelay(t, server)
		closed.down.Store(true)
		for _, c := range []struct{ url, code, text string }{
			{changed(server.Password, server.Password+"x"), "denied", "refused the login"},
			{changed(":"+server.Password, "") + "&password=x" + server.Password, "denied", "refused the login"},
			{as("stranger"), "denied", "permission denied for database"},
			{changed("/postgres?", "/absent?"), "no-ledger", "createdb"},
			{closed.url(server, base), "unreachable", "cannot reach postgres://keeper@127.0.0.1"},
			{changed(server.Password, server.Password+"%zz"), "invalid", "%25"},
			{changed(server.Password, "1/"+server.Password), "invalid", "%2F"},
			{changed("sslmode=disable", "sslmode=maybe"), "invalid", "sslmode"},
			{changed("postgres://", "mysql://"), "invalid", "no place for a ledger"},
			{"host=127.0.0.1 password=" + server.Password, "invalid", "write it as a URL"},
			{base + "&schema=a%22b", "invalid", "schema's name"},
			{base + "&schema=shop", "invalid", "holds other tables"},
			{base + "&stall_timeout=15", "invalid", "such as 15s"},
		} {
			_, err := ledger.Init(t.Context(), c.url, ledger.Settings{}, ledger.Options{})
			if ledger.Code(err) != c.code || !strings.Contains(err.Error(), c.text) || strings.Contains(err.Error(), server.Password) {
				t.Errorf("%s gave %q (%s), want %q (%s)", c.url, err, ledger.Code(err), c.text, c.code)
			}
		}
		_, err := ledger.Open(t.Context(), base, ledger.Options{})
		wantCode(t, err, "no-ledger")
	})

	t.Run("of several that make one ledger, one does", func(t *testing.T) {
		url, codes := server.URL(), make([]string, 4)
		var race sync.WaitGroup
		for i := range codes {
			race.Go(func() {
				l, err := ledger.Init(t.Context(), url, ledger.Settings{}, ledger.Options{})
				if codes[i] = ledger.Code(err); err == nil {
					_ = l.Close()
				}
			})
		}
		race.Wait()
		if slices.Sort(codes); !slices.Equal(codes, []string{"", "exists", "exists", "exists"}) {
			t.Errorf("the race ended in %q", codes)
		}
	})

	t.Run("the manual's grants are enough", func(t *testing.T) {
		server.Query("CREATE SCHEMA team AUTHORIZATION owner")
		newHost(t, as("owner")+"&schema=team")
		server.Query(`GRANT USAGE ON SCHEMA team TO reader, writer;
			GRANT SELECT ON ALL TABLES IN SCHEMA team TO reader, writer;
			GRANT INSERT ON team.events TO writer;
			GRANT UPDATE ON team.turn TO writer;
			GRANT INSERT, UPDATE, DELETE ON team.objects, team.uploads, team.chunks TO writer`)
		writer, reader := newHost(t, as("writer")+"&schema=Team"), newHost(t, as("reader")+"&schema=team")
		s, err := writer.Add(t.Context(), ledger.AddRequest{Subject: "scan", Files: []ledger.File{{Text: string(threeChunks())}}})
		check(t, err)
		reader.wantEvents(4)
		_, err = writer.Redact(t.Context(), ledger.RedactRequest{ID: s.Artifacts[0].ID, Reason: "a secret"})
		check(t, err)
		_, err = reader.tryPost("words")
		wantCode(t, err, "denied")
	})

	t.Run("the database's encoding and isolation level do not matter", func(t *testing.T) {
		server.Query("CREATE DATABASE old ENCODING 'LATIN1' TEMPLATE template0")
		server.Query("ALTER DATABASE old SET default_transaction_isolation = 'serializable'")
		h := newHost(t, changed("/postgres?", "/old?"))
		_, err := h.Add(t.Context(), ledger.AddRequest{Subject: "膜 😀", Files: []ledger.File{{Name: "膜.txt", Text: "膜"}}})
		check(t, err)
		h.wantEvents(4)
	})

	t.Run("newer tables are left alone", func(t *testing.T) {
		url := server.URL()
		newHost(t, url)
		inSchema(server, url, "UPDATE @.turn SET layout = 2")
		_, err := ledger.Open(t.Context(), url, ledger.Options{})
		wantCode(t, err, "needs-upgrade")
	})

	t.Run("a host that can keep no index works without", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "file")
		check(t, os.WriteFile(file, nil, 0o666))
		h := hostWithCache(t, file, server.URL())
		h.post("words")
		h.wantNotice("RECORD_CACHE")
	})
}

func TestDamage(t *testing.T) {
	server := pgtest.Start(t)
	const unguard = "ALTER TABLE @.events DISABLE TRIGGER ALL; "

	t.Run("a host that saw a lost event writes no more, whatever took its place", func(t *testing.T) {
		url := server.URL()
		witness := newHost(t, url)
		witness.post("words")
		inSchema(server, url, unguard+"DELETE FROM @.events WHERE seq = 2")
		for range 3 {
			_, err := witness.tryPost("lines")
			wantCode(t, err, "damaged")
			newHost(t, url).post("pages")
		}
	})

	for _, damage := range []string{
		"UPDATE @.events SET line = overlay(line PLACING 'x' FROM length(line) - 20) WHERE seq = 2",
		"UPDATE @.events SET line = overlay(line PLACING 'x' FROM length(line) - 20) WHERE seq = 5",
		"DELETE FROM @.events WHERE seq = 2",
		"DELETE FROM @.events WHERE seq = 5",
	} {
		t.Run(damage, func(t *testing.T) {
			url := server.URL()
			h := newHost(t, url)
			h.post("words")
			_, err := h.Add(t.Context(), ledger.AddRequest{Subject: "scan", Files: []ledger.File{{Text: "one"}}})
			check(t, err)
			inSchema(server, url, unguard+damage)
			fresh := newHost(t, url)
			if report := fresh.report(); report.OK {
				t.Errorf("verify reports %+v", report)
			}
			_, err = fresh.tryPost("lines")
			wantCode(t, err, "damaged")
		})
	}

	t.Run("a ledger that is made anew gets a new index", func(t *testing.T) {
		url := server.URL()
		old := newHost(t, url)
		old.post("words")
		check(t, old.Close())
		inSchema(server, url, "DROP SCHEMA @ CASCADE")
		if id := hostWithCache(t, old.cache, url).post("lines"); id != "n2" {
			t.Errorf("the first need is %s", id)
		}
	})
}
