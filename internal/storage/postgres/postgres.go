// Package postgres keeps a ledger's chain and objects in one schema of a PostgreSQL database.
//
// A write is two round trips: one takes the turn, and one stores objects and events and commits.
// Whatever is sent while a lock is held goes as a single message of the simple protocol. The server
// applies its limit on idle transactions only up to the first message of a batch, so a writer that
// stalled within a batch would keep the turn for ever.
package postgres

import (
	"context"
	_ "embed" // for the schema
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/record/record/chain"
	"github.com/record/record/internal/text/address"
)

const (
	layout        = 1 // of schema.sql
	oldestVersion = 15
)

//go:embed schema.sql
var schemaSQL string

// A DB is a [storage.Log] and an storage.Store. It is safe for concurrent use.
type DB struct {
	config
	conns                 *pgxpool.Pool
	url, index, temporary string
	where                 string // for messages
	wait                  time.Duration
	instance              string // tells this schema from an earlier one of the same name
	hasBucket             bool   // the table bucket is there
	opened                bool   // from then on, a server that is away is waited for
	timeline              timelineNote

	seen    atomic.Pointer[chain.Head] // the head at the last look
	held    atomic.Pointer[turn]       // the turn, while this handle has it
	inlined atomic.Int64               // bytes of staged objects that wait in memory
}

// Open connects to the ledger at a URL. wait bounds the wait for the turn, and for a server that
// goes away later on.
func Open(ctx context.Context, url string, wait time.Duration) (*DB, error) {
	return connect(ctx, url, wait, (*DB).check)
}

// Create is Open, but first makes the tables unless they are there.
func Create(ctx context.Context, url string, wait time.Duration) (*DB, error) {
	return connect(ctx, url, wait, (*DB).create)
}

func connect(ctx context.Context, url string, wait time.Duration, ready func(*DB, context.Context) error) (*DB, error) {
	db := &DB{url: url, where: address.Public(url), wait: min(max(wait, time.Millisecond), longestWait)}
	db.seen.Store(new(chain.Head))
	var err error
	if db.config, err = parseConfig(url); err != nil {
		return nil, failf(ErrURL, "%s cannot be used: %v", db.where, err)
	}
	if db.conns, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), db.pool); err != nil {
		return nil, err
	}
	if err := ready(db, ctx); err != nil {
		_ = db.Close()
		return nil, err
	}
	db.opened = true
	return db, nil
}

// Close ends the connections.
func (db *DB) Close() error {
	db.conns.Close()
	return os.RemoveAll(db.temporary)
}

// sql puts the ledger's schema in place of each @.
func (db *DB) sql(text string) string { return strings.ReplaceAll(text, "@.", `"`+db.schema+`".`) }

func (db *DB) check(ctx context.Context) error {
	row, err := db.queryRow(ctx, `SELECT layout::bigint, instance::text, to_regclass('@.bucket')::text FROM @.turn`)
	switch {
	case err != nil:
		return err
	case row == nil:
		return fmt.Errorf("%w: the table %s.turn has lost its row", chain.ErrDamaged, db.schema)
	case integer(row[0]) != layout:
		return fmt.Errorf("%w: the tables in %s have layout %d, and this release knows %d", chain.ErrNewer, db.where, integer(row[0]), layout)
	}
	db.instance, db.hasBucket = string(row[1]), len(row[2]) > 0
	return nil
}

func (db *DB) create(ctx context.Context) error {
	// Of two that make the same ledger at once, the second waits here and then finds the tables.
	// CREATE SCHEMA IF NOT EXISTS would ask for a right that the owner of a ready schema may lack.
	script := fmt.Sprintf(`BEGIN ISOLATION LEVEL READ COMMITTED;
		SET LOCAL idle_in_transaction_session_timeout = %[2]d;
		SELECT pg_advisory_xact_lock(hashtextextended('record %[1]s', 0));
		DO $$ BEGIN
			IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = '%[1]s') THEN CREATE SCHEMA "%[1]s"; END IF;
		END $$;
		%[3]s COMMIT`, db.schema, db.stall.Milliseconds(), db.sql(schemaSQL))
	if db.check(ctx) == nil {
		return nil
	}
	err := db.once(ctx, db.patience(), func(ctx context.Context, conn *pgconn.PgConn) error {
		if err := checkVersion(conn.ParameterStatus("server_version")); err != nil {
			return err
		}
		return commit(ctx, conn, script)
	})
	if err != nil && sqlState(err) != duplicateTable {
		return db.explain(err)
	}
	checked := db.check(ctx)
	if err != nil && isNoLedger(checked) {
		return failf(ErrURL, "the schema %s holds other tables; give the ledger its own by adding ?schema=NAME to the URL", db.schema)
	}
	return checked
}

func checkVersion(version string) error {
	major, _, _ := strings.Cut(version, ".")
	if n, err := strconv.Atoi(major); err == nil && n < oldestVersion {
		return failf(ErrURL, "the server runs PostgreSQL %s, and a ledger needs %d or later", version, oldestVersion)
	}
	return nil
}
