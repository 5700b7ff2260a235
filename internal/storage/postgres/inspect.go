package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/record/record/internal/storage/filelock"
)

// A Condition is what a ledger depends on in its database.
type Condition struct {
	Schema    string
	Fsync     bool
	Standbys  string // synchronous_standby_names
	Unguarded string // the triggers and constraints of events that are gone or switched off
	Abandoned int64  // bytes of uploads that nobody has added to for an hour
	ReadOnly  bool   // this role cannot write here
	Stuck     error  // why no turn could be had
}

// Inspect looks at the database, and changes nothing. It waits at most wait for the turn.
func (db *DB) Inspect(ctx context.Context, wait time.Duration) (Condition, error) {
	row, err := db.queryRow(ctx, `
		SELECT current_setting('fsync'), current_setting('synchronous_standby_names'),
			(SELECT string_agg(name, ', ' ORDER BY name) FROM (
				SELECT unnest(ARRAY['append_only', 'events_pkey', 'follows_the_event_before', 'first_prev_is_zeros', 'seq_counts_from_one',
					'line_states_its_link', 'line_is_one_line', 'artifact_has_need_and_token']) AS name
				EXCEPT SELECT tgname::text FROM pg_trigger WHERE tgrelid = '@.events'::regclass AND tgenabled IN ('O', 'A')
				EXCEPT SELECT conname::text FROM pg_constraint AS c WHERE conrelid = '@.events'::regclass
					AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgconstraint = c.oid AND tgenabled NOT IN ('O', 'A'))) AS lacking),
			(SELECT sum(size)::bigint FROM @.uploads WHERE loose_since < now() - interval '1 hour')`)
	if err != nil {
		return Condition{}, err
	}
	c := Condition{Schema: db.schema, Fsync: string(row[0]) == "on", Standbys: string(row[1]), Unguarded: string(row[2]), Abandoned: integer(row[3])}
	t, err := db.begin(ctx, min(wait, db.wait))
	switch {
	case err == nil:
		return c, t.End()
	case errors.Is(err, ErrDenied):
		c.ReadOnly = true
	case errors.Is(err, filelock.ErrTimeout):
		c.Stuck = err
	default:
		return c, err
	}
	return c, nil
}
