package postgres

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage/durable"
)

// A timelineNote is the server's timeline when this host's index was begun. Each promotion of a
// standby starts a new timeline.
type timelineNote struct{ path, value string }

// IndexDir returns the place for this host's index, in a private folder that it makes under cache.
// Call it before the handle is shared.
func (db *DB) IndexDir(ctx context.Context, cache string) (string, error) {
	conn := db.pool.ConnConfig
	// A restored dump has the same instance, and goes its own way.
	name := chain.Sum(fmt.Appendf(nil, "%q %d %q %q %q", conn.Host, conn.Port, conn.Database, db.schema, db.instance))
	dir := filepath.Join(cache, name.String()[:32])
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(dir, "timeline")
	noted, err := os.ReadFile(path)
	if err != nil {
		noted = db.currentTimeline(ctx)
		err = durable.WriteFile(path, noted, 0o600)
	}
	db.timeline = timelineNote{path, string(noted)}
	return filepath.Join(dir, "index"), err
}

// Rewound reports whether a failover can explain an indexed event that the chain lacks: a read may
// see an event that no standby has, and that was never acknowledged. Later handles get this excuse
// only after the next failover.
func (db *DB) Rewound(ctx context.Context) bool {
	now := db.currentTimeline(ctx)
	if now == nil || string(now) == db.timeline.value {
		return false
	}
	_ = durable.WriteFile(db.timeline.path, now, 0o600) // an old note only excuses once more
	return true
}

// currentTimeline returns nil where the server does not tell, as a standby does not.
func (db *DB) currentTimeline(ctx context.Context) []byte {
	row, err := db.queryRow(ctx, `SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8)`)
	if err != nil {
		return nil
	}
	return row[0]
}
