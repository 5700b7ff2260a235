package postgres

import (
	"context"
	"encoding/base64"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
)

// No time limit frees a server that is stuck sending, so the holder of the turn asks only for what a socket buffers.
const pageInTurn = 32 << 10

// readText runs a query and returns its first row as text, or nil. While this handle has the turn it
// uses that connection, since a pooler may have given all the others to writers who wait for the turn.
func (db *DB) readText(ctx context.Context, query string) (row [][]byte, err error) {
	if t := db.held.Load(); t != nil {
		if row, answered := t.ask(ctx, db.sql(query)); answered {
			return row, nil
		}
	}
	err = db.do(ctx, func(ctx context.Context, conn *pgconn.PgConn) (err error) {
		row, err = script(ctx, conn, db.sql(query))
		return err
	})
	return row, err
}

// ask may be called by any reader, whose own context must not end the writer's transaction.
func (t *turn) ask(ctx context.Context, query string) (row [][]byte, answered bool) {
	t.using.Lock()
	defer t.using.Unlock()
	if t.conn == nil {
		return nil, false
	}
	conn := t.conn.Conn().PgConn()
	err := within(context.WithoutCancel(ctx), t.db.patience(), func(ctx context.Context) (err error) {
		row, err = script(ctx, conn, query)
		return err
	})
	if err != nil {
		_ = conn.Close(ctx) // the transaction is lost, so the turn counts as cut off
	}
	return row, err == nil
}

// pageInTurn returns the first and the last seq of some events, and their lines.
func (db *DB) pageInTurn(ctx context.Context, from, through uint64) (first, last int64, lines []byte, err error) {
	row, err := db.readText(ctx, fmt.Sprintf(pageSQL, "encode(string_agg(line, '' ORDER BY seq), 'base64')", from, through, firstPage/2, pageInTurn))
	if err != nil {
		return 0, 0, nil, err
	}
	lines, err = base64.StdEncoding.AppendDecode(nil, row[2])
	return decimal(row[0]), decimal(row[1]), lines, err
}
