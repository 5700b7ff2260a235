package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// A listener that hears nothing for so long asks whether its server is still there.
	quietLimit = 15 * time.Second
	// Where it cannot listen, a watch has its waiters look this often, and then tries again.
	blindEvery = 50 * time.Millisecond
	blindFor   = 10 * time.Second
)

var errPooled = errors.New("a pooler stands between, and may give the session to others")

// announce is sent with each commit. The channel has the name of the schema.
func (db *DB) announce() string { return `NOTIFY "` + db.schema + `"; ` }

// Watch implements [storage.Place]. It listens on a connection of its own.
func (db *DB) Watch(ctx context.Context, grown func()) {
	for ctx.Err() == nil {
		blind := blindFor
		if heard := db.listen(ctx, grown); heard {
			blind = blindEvery
		}
		for end := time.Now().Add(blind); time.Now().Before(end); grown() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(blindEvery):
			}
		}
	}
}

// listen returns when its connection is lost, and reports whether it got as far as listening.
func (db *DB) listen(ctx context.Context, grown func()) (listened bool) {
	config := db.pool.ConnConfig.Config.Copy()
	config.OnNotification = func(*pgconn.PgConn, *pgconn.Notification) { grown() }
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return false
	}
	defer func() { _ = within(context.WithoutCancel(ctx), time.Second, conn.Close) }()
	err = within(ctx, db.patience(), func(ctx context.Context) error {
		// A pooler makes up the process id that it greets a client with.
		row, err := script(ctx, conn, `SELECT pg_backend_pid()`)
		if err == nil && decimal(row[0]) != int64(conn.PID()) {
			return errPooled
		}
		if err == nil {
			_, err = script(ctx, conn, `LISTEN "`+db.schema+`"`)
		}
		return err
	})
	if err != nil {
		return false
	}
	for grown(); err == nil; {
		if err = within(ctx, quietLimit, conn.WaitForNotification); errors.Is(err, errSilent) {
			err = within(ctx, quietLimit, conn.Ping)
		}
	}
	return true
}
