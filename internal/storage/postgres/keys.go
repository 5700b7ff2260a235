package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// AddKey implements keyring.Store. A repeat writes the row again, so that it too waits for a standby.
func (db *DB) AddKey(ctx context.Context, id string, entry []byte) error {
	return db.writeKey(ctx, `INSERT INTO @.keys AS k (id, entry) VALUES (encode(decode('%x', 'hex'), 'escape'), decode('%x', 'hex'))
		ON CONFLICT (id) DO UPDATE SET entry = k.entry`, id, entry)
}

// RevokeKey implements keyring.Store.
func (db *DB) RevokeKey(ctx context.Context, id string, revocation []byte) error {
	return db.writeKey(ctx, `UPDATE @.keys SET revocation = coalesce(revocation, decode('%[2]x', 'hex'))
		WHERE id = encode(decode('%[1]x', 'hex'), 'escape')`, id, revocation)
}

func (db *DB) writeKey(ctx context.Context, statement, id string, text []byte) error {
	statements := db.sql(beginWrite + fmt.Sprintf(statement, id, text) + "; COMMIT")
	return db.do(ctx, func(ctx context.Context, conn *pgconn.PgConn) error { return commit(ctx, conn, statements) })
}

// GetKey implements keyring.Store.
func (db *DB) GetKey(ctx context.Context, id string) (entry, revocation []byte, err error) {
	row, err := db.queryRow(ctx, `SELECT entry, revocation FROM @.keys WHERE id = $1::text`, []byte(id))
	if row == nil {
		return nil, nil, err
	}
	return row[0], row[1], nil
}

// KeyIDs implements keyring.Store.
func (db *DB) KeyIDs(ctx context.Context) ([]string, error) {
	row, err := db.queryRow(ctx, `SELECT string_agg(id, ' ') FROM @.keys`)
	if err != nil {
		return nil, err
	}
	return strings.Fields(string(row[0])), nil
}
