package bench

import (
	_ "embed"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/record/record/internal/dev/pgtest"
)

//go:embed queue.sql
var queueSchema string

// A plainQueue is what one would write on PostgreSQL alone. Each step is one prepared statement, and
// so one round trip and one durable commit.
type plainQueue struct {
	t    testing.TB
	pool *pgxpool.Pool
}

func newPlainQueue(t testing.TB, server *pgtest.Server, workers, needs int) plainQueue {
	pool, err := pgxpool.New(t.Context(), fmt.Sprintf("%s&pool_max_conns=%d&pool_min_conns=%[2]d", server.NewDatabase(), workers))
	check(t, err)
	_, err = pool.Exec(t.Context(), fmt.Sprintf("%s INSERT INTO needs (subject) SELECT generate_series(1, %d); ANALYZE", queueSchema, needs))
	check(t, err)
	return plainQueue{t, pool}
}

func (q plainQueue) claim() (need int64, token string, err error) {
	err = q.pool.QueryRow(q.t.Context(), "SELECT need, granted::text FROM claim()").Scan(&need, &token)
	return need, token, err
}

func (q plainQueue) fulfil(need int64, token, result string) error {
	_, err := q.pool.Exec(q.t.Context(), "SELECT fulfil($1, $2, $3)", need, token, []byte(result))
	return err
}

func (q plainQueue) cycle(i int) error {
	need, token, err := q.claim()
	if err != nil {
		return err
	}
	return q.fulfil(need, token, kibibyte(i))
}

// A peer that skipped part of the work would make the comparison worthless.
func TestThePlainQueueFencesAndChains(t *testing.T) {
	const workers, cycles = 4, 40
	q := newPlainQueue(t, pgtest.Start(t), workers, cycles+2)
	defer q.pool.Close()
	share(t, workers, cycles, q.cycle)

	need, _, err := q.claim()
	check(t, err)
	_, another, err := q.claim()
	check(t, err)
	if err := q.fulfil(need, another, "late"); err == nil || !strings.Contains(err.Error(), "the lease is lost") {
		t.Errorf("fulfilling with another claim's token: %v", err)
	}

	var results, linked int
	check(t, q.pool.QueryRow(t.Context(), `
		SELECT (SELECT count(*) FROM results), count(*) FILTER (WHERE hash = sha256(prev || convert_to(entry, 'UTF8')))
		FROM (SELECT *, lag(hash, 1, '') OVER (ORDER BY seq) AS prev FROM audit) AS chain`).Scan(&results, &linked))
	if results != cycles || linked != 2*cycles+2 {
		t.Errorf("%d results and %d linked entries after %d cycles and two claims", results, linked, cycles)
	}
}
