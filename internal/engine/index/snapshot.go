package index

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/go-json-experiment/json"
)

// A snapshot is Pebble opened read-only. It needs no lock after that.
type snapshot struct {
	db    *pebble.DB
	files files
	stamp Stamp

	lookups atomic.Uint64
}

func openSnapshot(dir string, open func(dir string) (files, error)) (_ *snapshot, err error) {
	s := &snapshot{}
	if s.files, err = open(dir); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = s.close()
		}
	}()
	defer catch(&err)

	o := options(s.files, func(err error) { panic(err) })
	o.ReadOnly, o.DisableTableStats = true, true
	_, o.DisableConsistencyCheck = s.files.(*demandedFiles)
	if s.db, err = pebble.Open(dir, o); err != nil {
		return nil, err
	}
	var stampErr error
	err = s.Get(stampKey, func(value []byte) { stampErr = json.Unmarshal(value, &s.stamp) })
	if err = errors.Join(err, stampErr); err == nil && s.stamp.Version != version() {
		err = errors.New("it was made by another release")
	}
	return s, err
}

func (s *snapshot) stampOrNone() Stamp {
	if s == nil {
		return Stamp{}
	}
	return s.stamp
}

// catch turns Pebble's panics on bad data into errors.
func catch(err *error) { *err = cmp.Or(asError(recover()), *err) }

func asError(recovered any) error {
	if recovered == nil {
		return nil
	}
	return fmt.Errorf("%v", recovered)
}

// Get implements state.Base.
func (s *snapshot) Get(key string, use func([]byte)) (err error) {
	defer catch(&err)
	s.lookups.Add(1)
	value, closer, err := s.db.Get([]byte(key))
	if errors.Is(err, pebble.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	use(value)
	return closer.Close()
}

// Scan implements state.Base. A panic in yield is the caller's own, and goes on.
func (s *snapshot) Scan(from, to string, yield func(string, []byte) bool) (err error) {
	yielding := false
	defer func() {
		if !yielding {
			err = cmp.Or(asError(recover()), err)
		}
	}()
	s.lookups.Add(1)
	rows, err := s.db.NewIter(&pebble.IterOptions{LowerBound: []byte(from), UpperBound: []byte(to)})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for more := rows.First(); more; more = rows.Next() {
		value, err := rows.ValueAndErr()
		if err != nil {
			return err
		}
		yielding = true
		goOn := yield(string(rows.Key()), value)
		if yielding = false; !goOn {
			break
		}
	}
	return nil
}

func (s *snapshot) close() (err error) {
	if s == nil {
		return nil
	}
	if s.db != nil {
		err = s.db.Close()
	}
	return errors.Join(err, s.files.Close())
}
