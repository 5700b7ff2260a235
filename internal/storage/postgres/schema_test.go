package postgres_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/record/record/chain"
	"github.com/record/record/internal/dev/pgtest"
)

func event(t testing.TB, after chain.Head, kind, body string) (chain.Event, []byte) {
	t.Helper()
	e := chain.Event{Time: time.Now(), Actor: "ana", Type: kind, Body: []byte(body)}
	e.Seq, e.Prev = after.Seq+1, after.Hash
	text, err := chain.FormatLine(&e)
	check(t, err)
	return e, text
}

func line(t testing.TB, after chain.Head, kind, body string) []byte {
	t.Helper()
	_, text := event(t, after, kind, body)
	return text
}

func TestPlainSQL(t *testing.T) {
	server := pgtest.Start(t)
	h := newHost(t, server.DatabaseURL())
	h.post("words")
	head := chain.Head{Seq: 2, Hash: h.report().Head}
	conn := server.Connect()
	// try says how the database answers, and leaves it as it was.
	try := func(sql string) string {
		_, err := conn.Exec(t.Context(), "BEGIN; "+sql)
		_, rolledBack := conn.Exec(t.Context(), "ROLLBACK")
		check(t, rolledBack)
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
			return refusal.Message
		}
		check(t, err)
		return "taken"
	}
	row := func(e chain.Event, text []byte) string {
		return fmt.Sprintf(`INSERT INTO record.events (seq, hash, prev, line) VALUES (%d, '\x%s', '\x%s', '\x%x')`, e.Seq, e.Hash, e.Prev, text)
	}
	after := func(head chain.Head) string { return row(event(t, head, "note", "{}")) }
	artifact := func(body string) string { return row(event(t, head, "artifact.submitted", body)) }
	token := `"token_hash":"` + head.Hash.String() + `"`
	next, nextLine := event(t, head, "note", "{}")
	first, _ := chain.ParseHash(server.Query("SELECT encode(hash, 'hex') FROM record.events WHERE seq = 1"))

	for _, c := range []struct{ name, sql, want string }{
		{"update", "UPDATE record.events SET line = line", "UPDATE is refused"},
		{"delete", "DELETE FROM record.events WHERE seq = 2", "DELETE is refused"},
		{"truncate", "TRUNCATE record.events CASCADE", "TRUNCATE is refused"},
		{"upsert", after(head) + " ON CONFLICT (seq) DO UPDATE SET line = excluded.line", "UPDATE is refused"},
		{"delete as a replica", "SET LOCAL session_replication_role = replica; DELETE FROM record.events", "DELETE is refused"},

		{"the next event", after(head), "taken"},
		{"a gap", after(chain.Head{Seq: 3, Hash: head.Hash}), "follows_the_event_before"},
		{"a wrong prev", after(chain.Head{Seq: 2, Hash: first}), "follows_the_event_before"},
		{"a fork", after(chain.Head{Seq: 1, Hash: first}), "events_pkey"},
		{"a first event with a prev", after(chain.Head{Hash: first}), "first_prev_is_zeros"},
		{"a line that states another link", row(next, line(t, chain.Head{Seq: 2}, "note", "{}")), "line_states_its_link"},
		{"two lines", row(next, append(nextLine, nextLine...)), "line_is_one_line"},
		{"half a line", row(next, nextLine[:len(nextLine)-1]), "line_is_one_line"},

		{"an artifact", artifact(`{"name":"\"é\u0000\\","need":"n2",` + token + `}`), "taken"},
		{"a note about artifacts", row(event(t, head, "note", `{"type":"artifact.submitted"}`)), "taken"},
		{"no need", artifact(`{` + token + `}`), "artifact_has_need_and_token"},
		{"an empty need", artifact(`{"need":"",` + token + `}`), "artifact_has_need_and_token"},
		{"a blank need", artifact(`{"need":" ",` + token + `}`), "artifact_has_need_and_token"},
		{"a need only among its attributes", artifact(`{"attrs":{"need":"n2"},` + token + `}`), "artifact_has_need_and_token"},
		{"no token", artifact(`{"need":"n2"}`), "artifact_has_need_and_token"},
		{"an empty token", artifact(`{"need":"n2","token_hash":""}`), "artifact_has_need_and_token"},
		{"a token of zeros", artifact(`{"need":"n2","token_hash":"` + chain.Hash{}.String() + `"}`), "artifact_has_need_and_token"},
	} {
		if got := try(c.sql); !strings.Contains(got, c.want) {
			t.Errorf("%s: the database says %q, want %q", c.name, got, c.want)
		}
	}
	h.wantEvents(2)
}
