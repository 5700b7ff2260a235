package postgres

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/filelock"
)

// A turn is a transaction that holds the lock on the table turn. Its commit frees the lock.
type turn struct {
	db    *DB
	conn  *pgxpool.Conn // nil once the transaction has ended
	using sync.Mutex    // guards conn, which readers borrow
	head  chain.Head
	now   time.Time

	// What others wrote since the handle last looked came with the lock.
	tail                  []byte
	tailFrom, tailThrough uint64
}

// Begin implements [storage.Log].
func (db *DB) Begin(ctx context.Context) (storage.Turn, error) {
	t, err := db.begin(ctx, db.wait)
	if err != nil {
		return nil, err
	}
	db.held.Store(t)
	return t, nil
}

func (db *DB) begin(ctx context.Context, wait time.Duration) (t *turn, err error) {
	err = db.persist(ctx, wait, func() error {
		t, err = db.lock(ctx, wait)
		return err
	})
	if sqlState(err) == lockUnavailable {
		return nil, failf(filelock.ErrTimeout, "waited %s for the turn to write to %s, which %s holds", wait, db.where, db.holder(ctx))
	}
	return t, db.explain(err)
}

func (db *DB) lock(ctx context.Context, wait time.Duration) (*turn, error) {
	seen := db.seen.Load().Seq
	var row [][]byte
	conn, err := db.hold(ctx, wait+db.stall, func(ctx context.Context, conn *pgconn.PgConn) (err error) {
		row, err = script(ctx, conn, db.sql(fmt.Sprintf(begin+` SELECT * FROM @.take_turn(%d, %d, %d)`,
			wait.Milliseconds(), db.stall.Milliseconds(), seen)))
		return err
	})
	if err != nil {
		return nil, err
	}
	head := chain.Head{Seq: uint64(decimal(row[0]))}
	t := &turn{db: db, conn: conn, now: time.UnixMilli(decimal(row[2])), tailFrom: seen + 1, tailThrough: head.Seq}
	if t.tail, err = base64.StdEncoding.AppendDecode(nil, row[3]); err == nil && head.Seq > 0 {
		err = head.Hash.UnmarshalText(row[1])
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%w at event %d: %w", chain.ErrDamaged, head.Seq, err), t.End())
	}
	t.advance(head)
	return t, nil
}

// holder names the session that has the turn, as far as this role may know.
func (db *DB) holder(ctx context.Context) string {
	row, _ := db.queryRow(ctx, `
		SELECT concat('the server''s process ', pid, ' for ' || usename, ' at ' || host(client_addr), CASE wait_event WHEN 'SyncRep' THEN ', waiting for a standby,' END)
		FROM pg_locks JOIN pg_stat_activity USING (pid)
		WHERE relation = '@.turn'::regclass AND datname = current_database() AND granted AND mode <> 'AccessShareLock'`)
	if row == nil {
		return "another session"
	}
	return string(row[0])
}

func (t *turn) Head() chain.Head { return t.head }
func (t *turn) Now() time.Time   { return t.now }

func (t *turn) advance(head chain.Head) {
	t.head = head
	t.db.seen.Store(&head)
}

// End implements [storage.Turn]. The pool closes a connection whose rollback failed, which frees the
// lock as well.
func (t *turn) End() error {
	t.db.held.CompareAndSwap(t, nil)
	if t.conn != nil {
		_ = t.finish(context.Background(), "ROLLBACK")
	}
	return nil
}

// Renew implements [storage.Turn].
func (t *turn) Renew(ctx context.Context) error {
	t.using.Lock()
	defer t.using.Unlock()
	if t.conn == nil {
		return t.cutOff(errors.New("it has ended"))
	}
	if err := within(ctx, t.db.patience(), t.conn.Conn().PgConn().Ping); err != nil {
		return t.cutOff(err)
	}
	return nil
}

// Append implements [storage.Turn]. Each call is a transaction. The turn is taken anew for the next,
// which fails if another writer has come in between.
func (t *turn) Append(ctx context.Context, lines []byte) error {
	if len(lines) == 0 {
		return t.notWhole()
	}
	const tries = 4
	for try := 1; ; try++ {
		if t.conn == nil {
			again, err := t.db.begin(ctx, t.db.wait)
			if err != nil {
				return err
			}
			if again.head != t.head {
				return errors.Join(fmt.Errorf("another writer has added to the chain after event %d", t.head.Seq), again.End())
			}
			t.using.Lock()
			t.conn = again.conn
			t.using.Unlock()
		}
		if lost, err := t.store(ctx, nil, lines); !lost || try == tries {
			return err
		}
	}
}

// Commit stores objects and lines in one transaction, and ends it. Even with neither it writes, so
// that what the turn has read is as durable as what it would have stored. If lost is true, the turn
// was cut off, no line was stored, and the caller may start over.
func (t *turn) Commit(ctx context.Context, _ int, objects []storage.Staged, lines []byte) (lost bool, err error) {
	return t.store(ctx, objects, lines)
}

func (t *turn) store(ctx context.Context, objects []storage.Staged, lines []byte) (lost bool, err error) {
	end, statements := t.head, t.db.sql(freshWrite)
	if len(lines) > 0 {
		if end, statements, err = t.appendSQL(lines); err != nil {
			return false, err
		}
	}
	keep, err := t.db.keepSQL(objects)
	if err != nil {
		return false, err
	}
	switch err = t.finish(ctx, keep+statements); {
	case err == nil:
	case !isInterruption(err) && ctx.Err() == nil:
		return false, t.db.explain(err)
	case len(lines) == 0:
		return true, t.cutOff(err)
	default:
		stands, unsettled := t.db.settle(context.WithoutCancel(ctx), end)
		if unsettled != nil {
			return false, unsettled
		}
		if !stands {
			return true, t.cutOff(err)
		}
	}
	t.advance(end)
	return false, nil
}

func (t *turn) cutOff(cause error) error {
	return failf(ErrUnreachable, "the turn to write to %s was cut off (%v), and no event was written; "+
		"try again, with a longer stall_timeout in the URL if the change is very large", t.db.where, cause)
}

func (t *turn) notWhole() error {
	return fmt.Errorf("the lines are not whole changes that follow event %d", t.head.Seq)
}

func (t *turn) appendSQL(lines []byte) (end chain.Head, statements string, err error) {
	sql := fmt.Appendf(nil, t.db.sql(`SELECT @.append(%d, '`), t.head.Seq)
	var last []byte
	for line := range bytes.Lines(lines) {
		if last != nil {
			sql = append(sql, ',')
		} else if first, _ := chain.CheckLine(line); !first.Follows(t.head) {
			return end, "", t.notWhole()
		}
		sql, last = base64.StdEncoding.AppendEncode(sql, line), line
	}
	end, whole := endOfChange(last)
	if !whole {
		return end, "", t.notWhole()
	}
	return end, string(append(sql, `'); `+t.db.announce()+`COMMIT`...)), nil
}

// finish sends the transaction's last statements, and gives the connection back.
func (t *turn) finish(ctx context.Context, statements string) error {
	conn := t.takeConn()
	defer conn.Release()
	// A large change gets a second more for each MiB.
	limit := t.db.patience() + time.Duration(len(statements)>>20)*time.Second
	return within(ctx, limit, func(ctx context.Context) error { return commit(ctx, conn.Conn().PgConn(), statements) })
}

// takeConn returns the turn's connection for its last statements, once no reader has it.
func (t *turn) takeConn() *pgxpool.Conn {
	t.using.Lock()
	defer t.using.Unlock()
	conn := t.conn
	t.conn = nil
	return conn
}
