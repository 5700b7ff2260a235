package index

import (
	"bytes"
	"errors"
	"runtime"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"golang.org/x/sync/errgroup"
)

// Keys start with a table's name.
const afterEveryKey = "\xff\xff"

// Differences counts the rows in which x's stored state departs from want's whole state.
func (x *Index) Differences(want *Index) (int, error) {
	want.Pack()
	var differing, met atomic.Int64
	var parts errgroup.Group
	parts.SetLimit(runtime.GOMAXPROCS(0))
	compare := func(from, to string) {
		parts.Go(func() error {
			c := comparison{want: want}
			err := c.run(x.base, from, to)
			differing.Add(c.differing)
			met.Add(c.met)
			return err
		})
	}
	from := "\x00"
	for to := 'b'; to <= 'z'; from, to = string(to), to+1 {
		compare(from, string(to))
	}
	compare(from, afterEveryKey)
	err := parts.Wait()
	return int(differing.Load()-met.Load()) + want.PackedRows(), err
}

// A comparison holds a range of stored rows against those that are wanted. Some of those are packed,
// and the older ones are in want's own store.
type comparison struct {
	want      *Index
	older     *pebble.Iterator // nil if want has no store
	differing int64
	met       int64 // packed rows for which there is a stored one
}

func (c *comparison) run(stored *snapshot, from, to string) (err error) {
	defer catch(&err)
	if c.want.base != nil {
		if c.older, err = c.want.base.db.NewIter(&pebble.IterOptions{LowerBound: []byte(from), UpperBound: []byte(to)}); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, c.older.Close()) }()
		c.older.First()
	}
	err = stored.Scan(from, to, c.see)
	c.passOlder(to)
	return err
}

func (c *comparison) see(key string, value []byte) bool {
	c.passOlder(key)
	wanted, changed := c.want.Packed(key)
	if wanted != nil {
		c.met++
	}
	same := wanted != nil && bytes.Equal(value, wanted)
	if c.hasOlder() && string(c.older.Key()) == key {
		same = same || (!changed && bytes.Equal(value, c.older.Value()))
		c.older.Next()
	}
	if !same && key != stampKey {
		c.differing++
	}
	return true
}

func (c *comparison) hasOlder() bool { return c.older != nil && c.older.Valid() }

// passOlder counts the older rows before key, which are not stored.
func (c *comparison) passOlder(key string) {
	for ; c.hasOlder() && string(c.older.Key()) < key; c.older.Next() {
		if _, changed := c.want.Packed(string(c.older.Key())); !changed && string(c.older.Key()) != stampKey {
			c.differing++
		}
	}
}
