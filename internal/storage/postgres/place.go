package postgres

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/userconfig"
)

// KeepIndex chooses the place of this host's index: the user's cache or, if that cannot be written, a
// folder that lasts until Close. Call it before the handle is shared.
func (db *DB) KeepIndex(ctx context.Context, notify func(string)) error {
	cache, err := userconfig.Cache()
	if err == nil {
		db.index, err = db.IndexDir(ctx, filepath.Join(cache, "postgres"))
	}
	if err == nil {
		return nil
	}
	notify(fmt.Sprintf("no index can be kept, so the whole chain is read (%v); set RECORD_CACHE to a folder that you may write", err))
	if db.temporary, err = os.MkdirTemp("", "record-index-"); err == nil {
		db.index, err = db.IndexDir(ctx, db.temporary)
	}
	return err
}

// Traits implements [storage.Place].
func (db *DB) Traits() storage.Traits {
	traits := storage.Traits{Address: db.url, IndexDir: db.index}
	if db.index != "" {
		// That folder is the same for every spelling of the URL.
		traits.LastHeadFile = filepath.Join(filepath.Dir(db.index), "written")
	}
	return traits
}

// AcceptLoss implements [storage.Place]. A database keeps no note of how far it reached.
func (db *DB) AcceptLoss(context.Context) (uint64, error) { return 0, nil }

// Restore implements [storage.Place], and refuses.
func (db *DB) Restore(context.Context, func(storage.Tip) iter.Seq2[[]byte, error]) ([]string, error) {
	return nil, fmt.Errorf("%w, and a database changes no stored event; repair a backup from it instead, and copy that backup to a new database", chain.ErrDamaged)
}

// Bucket implements [storage.Place].
func (db *DB) Bucket(ctx context.Context) (string, error) {
	if !db.hasBucket {
		return "", nil
	}
	row, err := db.queryRow(ctx, `SELECT note FROM @.bucket`)
	if err == nil && row == nil {
		err = fmt.Errorf("%w: the table %s.bucket has lost its row", chain.ErrDamaged, db.schema)
	}
	if err != nil {
		return "", err
	}
	return string(row[0]), nil
}

// SetBucket implements [storage.Place].
func (db *DB) SetBucket(ctx context.Context, note string) error {
	err := db.commitSlowly(ctx, db.sql(fmt.Sprintf(`%s CREATE TABLE @.bucket AS SELECT convert_from(decode('%x', 'hex'), 'UTF8') AS note; COMMIT`, beginWrite, note)))
	db.hasBucket = err == nil
	return err
}
