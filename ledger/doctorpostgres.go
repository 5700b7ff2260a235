package ledger

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/record/record/internal/storage/postgres"
)

// checkPostgres has nothing to say about a ledger that is kept elsewhere.
func (l *Ledger) checkPostgres(ctx context.Context) []DoctorCheck {
	db, ok := l.log.(*postgres.DB)
	if !ok {
		return nil
	}
	c, err := db.Inspect(ctx, doctorLockWait)
	if err != nil {
		return []DoctorCheck{{"database", Faulty, err.Error(), "see the server's log"}}
	}
	turn := DoctorCheck{"turn", Healthy, "writers get their turn", ""}
	if c.ReadOnly {
		turn = DoctorCheck{"turn", Warning, "this role can only read the ledger here", "to write, connect to the primary as a role that may"}
	} else if c.Stuck != nil {
		turn = DoctorCheck{"turn", Faulty, c.Stuck.Error(), "bring the standby back if it is awaited, or else end that process with pg_terminate_backend"}
	}
	durability := "a commit is on the server's disk, and waits for no standby"
	if c.Standbys != "" {
		durability = "a commit is on the server's disk, and waits for the standby " + c.Standbys
	}
	checks := []DoctorCheck{
		turn,
		outcome("durability", c.Fsync, durability, "the server runs with fsync off, so a power cut can lose acknowledged events", "set fsync = on"),
		outcome("guards", c.Unguarded == "", "the database refuses changes to events", "these are dropped or switched off: "+c.Unguarded,
			fmt.Sprintf("ALTER TABLE %q.events ENABLE TRIGGER ALL, ENABLE ALWAYS TRIGGER append_only; if one was dropped, record copy --move to a new schema", c.Schema)),
	}
	if c.Abandoned > 0 {
		checks = append(checks, DoctorCheck{"leftovers", Warning, "interrupted uploads left " + humanize.IBytes(uint64(c.Abandoned)),
			fmt.Sprintf("later uploads sweep them after a day, or: DELETE FROM %q.uploads WHERE loose_since < now() - interval '1 hour'", c.Schema)})
	}
	return checks
}
