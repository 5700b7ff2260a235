package index

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/record/record/internal/state"
)

// Inspect is Open for an audit: it creates and deletes nothing. An index that cannot be used comes
// back empty, with the cause in Discarded.
func Inspect(ctx context.Context, dir string, lockWait time.Duration) (*Index, error) {
	x := &Index{State: state.New(nil), dir: dir, wait: lockWait}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return x, nil
	}
	open := func() error {
		var stored *snapshot
		if stored, x.Discarded = openSnapshot(dir); x.Discarded == nil {
			x.adopt(stored)
		}
		return nil
	}
	if _, err := os.Stat(dir + ".lock"); err != nil {
		return x, open()
	}
	return x, x.locked(ctx, open)
}

// Differences counts the rows in which x's stored state departs from want's whole state.
func (x *Index) Differences(want *Index) (rows int, err error) {
	recent := map[string][]byte{}
	err = want.Changes(func(key string, value []byte) error {
		recent[key] = value
		return nil
	})
	if err != nil {
		return 0, err
	}
	older, err := want.base.cursor()
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, older.close()) }()
	defer catch(&err)

	// passOlder counts the older rows before key, which x lacks.
	passOlder := func(key string) {
		for ; older.valid() && string(older.Key()) < key; older.Next() {
			if _, changed := recent[string(older.Key())]; !changed && string(older.Key()) != stampKey {
				rows++
			}
		}
	}
	err = x.base.Scan("\x00", afterEveryKey, func(key string, value []byte) bool {
		passOlder(key)
		wanted, changed := recent[key]
		delete(recent, key)
		if older.valid() && string(older.Key()) == key {
			if !changed {
				wanted = bytes.Clone(older.Value())
			}
			older.Next()
		}
		if key != stampKey && (wanted == nil || !bytes.Equal(value, wanted)) {
			rows++
		}
		return true
	})
	passOlder(afterEveryKey)
	for _, value := range recent {
		if value != nil {
			rows++
		}
	}
	return rows, err
}

// Keys start with a table's name.
const afterEveryKey = "\xff\xff"

// A cursor steps through a snapshot's rows. That of no snapshot has none.
type cursor struct{ *pebble.Iterator }

func (s *snapshot) cursor() (cursor, error) {
	if s == nil {
		return cursor{}, nil
	}
	rows, err := s.db.NewIter(nil)
	if err == nil {
		rows.First()
	}
	return cursor{rows}, err
}

func (c cursor) valid() bool { return c.Iterator != nil && c.Valid() }

func (c cursor) close() error {
	if c.Iterator == nil {
		return nil
	}
	return c.Close()
}
