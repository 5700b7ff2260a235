package postgres

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	firstPause   = 10 * time.Millisecond
	longestPause = 500 * time.Millisecond
	binaryFormat = 1
	warningKey   = "warning"
)

// A request is one use of a connection.
type request func(context.Context, *pgconn.PgConn) error

// patience bounds one request. It outlasts a wait for the turn behind a writer that has stalled.
func (db *DB) patience() time.Duration { return db.wait + db.stall }

// within runs a request under a time limit, and tells that limit from the end of ctx.
func within(ctx context.Context, limit time.Duration, run func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := run(limited)
	if err != nil && limited.Err() != nil {
		return cmp.Or(ctx.Err(), errSilent)
	}
	return err
}

// hold runs a request, and keeps its connection if it succeeds.
func (db *DB) hold(ctx context.Context, limit time.Duration, run request) (conn *pgxpool.Conn, err error) {
	err = within(ctx, limit, func(ctx context.Context) error {
		if conn, err = db.conns.Acquire(ctx); err != nil {
			return err
		}
		if err = run(ctx, conn.Conn().PgConn()); err != nil {
			conn.Release()
		}
		return err
	})
	if isInterruption(err) || sqlState(err) == readOnly {
		// The idle connections lead to the same server.
		db.conns.Reset()
	}
	return conn, err
}

func (db *DB) once(ctx context.Context, limit time.Duration, run request) error {
	conn, err := db.hold(ctx, limit, run)
	if err == nil {
		conn.Release()
	}
	return err
}

// persist tries again after each interruption, until a restart or a failover has had its time.
func (db *DB) persist(ctx context.Context, window time.Duration, try func() error) error {
	deadline := time.Now().Add(window)
	for pause := time.Duration(0); ; pause = min(max(2*pause, firstPause), longestPause) {
		err := try()
		if !isInterruption(err) || !db.opened && sqlState(err) != tooManyClients || (pause > 0 && time.Now().After(deadline)) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause/2 + rand.N(pause/2+1)):
		}
	}
}

// do runs a request that is safe to repeat.
func (db *DB) do(ctx context.Context, run request) error {
	return db.explain(db.persist(ctx, db.wait, func() error { return db.once(ctx, db.patience(), run) }))
}

// queryRow runs a statement that is safe to repeat, and returns its first row, or nil. Arguments and
// columns are in binary form. Nothing is prepared, which would cost a short-lived process one more
// round trip.
func (db *DB) queryRow(ctx context.Context, sql string, args ...[]byte) (row [][]byte, err error) {
	err = db.do(ctx, func(ctx context.Context, conn *pgconn.PgConn) error {
		result := conn.ExecParams(ctx, db.sql(sql), args, nil, []int16{binaryFormat}, []int16{binaryFormat}).Read()
		if result.Err == nil && len(result.Rows) > 0 {
			row = result.Rows[0]
		}
		return result.Err
	})
	return row, err
}

// change runs a statement that writes and is safe to repeat, in a transaction of its own.
func (db *DB) change(ctx context.Context, sql string, args ...[]byte) error {
	return db.do(ctx, func(ctx context.Context, conn *pgconn.PgConn) error {
		var batch pgconn.Batch
		for statement := range strings.SplitSeq(strings.TrimSuffix(begin, ";"), ";") {
			batch.ExecParams(statement, nil, nil, nil, nil)
		}
		batch.ExecParams(db.sql(sql), args, nil, []int16{binaryFormat}, nil)
		batch.ExecParams("COMMIT", nil, nil, nil, nil)
		return conn.ExecBatch(ctx, &batch).Close()
	})
}

func bigint[N int64 | uint64](n N) []byte { return binary.BigEndian.AppendUint64(nil, uint64(n)) }

// integer reads a bigint column in binary form. NULL is 0.
func integer(column []byte) int64 {
	if len(column) != 8 {
		return 0
	}
	return int64(binary.BigEndian.Uint64(column))
}

// decimal reads a bigint column in text form. NULL is 0.
func decimal(column []byte) int64 {
	n, _ := strconv.ParseInt(string(column), 10, 64)
	return n
}

// script sends statements as one message, and returns the last one's first row as text, or nil.
func script(ctx context.Context, conn *pgconn.PgConn, statements string) ([][]byte, error) {
	results, err := conn.Exec(ctx, statements).ReadAll()
	if err != nil || len(results) == 0 || len(results[len(results)-1].Rows) == 0 {
		return nil, err
	}
	return results[len(results)-1].Rows[0], nil
}

// commit sends statements that end a transaction. When its wait for a synchronous standby is
// cancelled, the server reports success with only a warning, though no standby may have the commit.
func commit(ctx context.Context, conn *pgconn.PgConn, statements string) error {
	delete(conn.CustomData(), warningKey)
	_, err := script(ctx, conn, statements)
	if warning, warned := conn.CustomData()[warningKey]; warned && err == nil {
		return fmt.Errorf("%w: %s", errUnconfirmed, warning)
	}
	return err
}

// noteWarning goes by where a warning comes from, since its text may be translated.
func noteWarning(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.Routine == "SyncRepWaitForLSN" && notice.SeverityUnlocalized == "WARNING" {
		conn.CustomData()[warningKey] = notice.Message
	}
}
