package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/filelock"
)

// A condition is what a ledger depends on in its database.
type condition struct {
	Fsync     bool
	Standbys  string // synchronous_standby_names
	Unguarded string // the triggers and constraints of events that are gone or switched off
	Abandoned int64  // bytes of uploads that nobody has added to for an hour
	ReadOnly  bool   // this role cannot write here
	Stuck     error  // why no turn could be had
}

// inspect looks at the database, and changes nothing. It waits at most wait for the turn.
func (db *DB) inspect(ctx context.Context, wait time.Duration) (condition, error) {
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
		return condition{}, err
	}
	c := condition{Fsync: string(row[0]) == "on", Standbys: string(row[1]), Unguarded: string(row[2]), Abandoned: integer(row[3])}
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

// Check implements [storage.Place].
func (db *DB) Check(ctx context.Context, wait time.Duration) []storage.Check {
	c, err := db.inspect(ctx, wait)
	if err != nil {
		return []storage.Check{storage.Faulty.Says("database", err.Error(), "see the server's log")}
	}
	turn := storage.Healthy.Says("turn", "writers get their turn", "")
	if c.ReadOnly {
		turn = storage.Warning.Says("turn", "this role can only read the ledger here", "to write, connect to the primary as a role that may")
	} else if c.Stuck != nil {
		turn = storage.Faulty.Says("turn", c.Stuck.Error(), "bring the standby back if it is awaited, or else end that process with pg_terminate_backend")
	}
	durability := "a commit is on the server's disk, and waits for no standby"
	if c.Standbys != "" {
		durability = "a commit is on the server's disk, and waits for the standby " + c.Standbys
	}
	checks := []storage.Check{
		turn,
		storage.Outcome("durability", c.Fsync, durability, "the server runs with fsync off, so a power cut can lose acknowledged events", "set fsync = on"),
		storage.Outcome("guards", c.Unguarded == "", "the database refuses changes to events", "these are dropped or switched off: "+c.Unguarded,
			fmt.Sprintf("ALTER TABLE %q.events ENABLE TRIGGER ALL, ENABLE ALWAYS TRIGGER append_only; if one was dropped, record copy --move to a new schema", db.schema)),
	}
	if c.Abandoned > 0 {
		checks = append(checks, storage.Warning.Says("leftovers", "interrupted uploads left "+humanize.IBytes(uint64(c.Abandoned)),
			fmt.Sprintf("later uploads sweep them after a day, or: DELETE FROM %q.uploads WHERE loose_since < now() - interval '1 hour'", db.schema)))
	}
	return checks
}
