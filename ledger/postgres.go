package ledger

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/postgres"
)

func init() {
	backEnds["postgres"] = backEnd{open: onPostgres(postgres.Open), create: onPostgres(postgres.Create)}
	backEnds["postgresql"] = backEnds["postgres"]

	for cause, code := range map[error]string{postgres.ErrDenied: "denied", postgres.ErrUnreachable: "unreachable", postgres.ErrUnknown: "outcome-unknown"} {
		failures = append(failures, struct {
			cause      error
			code, hint string
		}{cause: cause, code: code})
	}
}

func onPostgres(connect func(context.Context, string, time.Duration) (*postgres.DB, error)) opener {
	return func(ctx context.Context, s *shared) error {
		db, err := connect(ctx, s.address, s.options.LockWait)
		switch {
		case errors.Is(err, postgres.ErrNoLedger):
			return &Error{Class: BadInput, Code: "no-ledger", Message: err.Error()}
		case errors.Is(err, postgres.ErrURL):
			return rules.Invalid("%v", err)
		case err != nil:
			return err
		}
		s.release = db.Close
		index, err := cachedIndex(ctx, db)
		if err != nil {
			s.options.Notify(fmt.Sprintf("no index can be kept, so the whole chain is read (%v); set RECORD_CACHE to a folder that you may write", err))
			index, err = temporaryIndex(ctx, s, db)
		}
		if err != nil {
			return errors.Join(err, s.release())
		}
		s.attach(db, db, index, false)
		return nil
	}
}

func cachedIndex(ctx context.Context, db *postgres.DB) (string, error) {
	if cache := os.Getenv("RECORD_CACHE"); cache != "" {
		return db.IndexDir(ctx, filepath.Join(cache, "postgres"))
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return db.IndexDir(ctx, filepath.Join(cache, "record", "postgres"))
}

func temporaryIndex(ctx context.Context, s *shared, db *postgres.DB) (string, error) {
	temp, err := os.MkdirTemp("", "record-index-")
	if err != nil {
		return "", err
	}
	s.release = func() error { return errors.Join(db.Close(), os.RemoveAll(temp)) }
	return db.IndexDir(ctx, temp)
}
