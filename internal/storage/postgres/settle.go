package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/record/record/chain"
)

// The log of a database is replicated in order, so once this commits, all before it has too.
const freshWrite = `UPDATE @.turn SET confirmations = confirmations + 1 WHERE layout > 0; COMMIT`

// settle finds out whether a commit that was cut off stands. Holding the turn proves that its
// transaction is over. Seeing its event proves too little: a server shows a commit whose wait for
// the standby was cut short, and a failover would lose it. So the answer counts only once the
// transaction that read it has committed a write of its own.
func (db *DB) settle(ctx context.Context, end chain.Head) (stands bool, err error) {
	err = db.persist(ctx, db.patience(), func() error {
		t, err := db.lock(ctx, db.patience())
		if err != nil {
			return err
		}
		var row [][]byte
		err = within(ctx, db.patience(), func(ctx context.Context) (err error) {
			row, err = script(ctx, t.conn.Conn().PgConn(), db.sql(fmt.Sprintf(`SELECT encode(hash, 'hex') FROM @.events WHERE seq = %d`, end.Seq)))
			return err
		})
		if err != nil {
			return errors.Join(err, t.End())
		}
		stands = row != nil && string(row[0]) == end.Hash.String()
		return t.finish(ctx, db.sql(freshWrite))
	})
	if err != nil {
		return false, failf(ErrUnknown, "the commit to %s was cut off and could not be settled (%v), so the write may or may not stand; "+
			"if it had a request id, repeat it with the same one, and otherwise look for it in record log once the database is back", db.where, err)
	}
	return stands, nil
}
