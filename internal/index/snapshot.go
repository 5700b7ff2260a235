package index

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/go-json-experiment/json"
)

// A snapshot is Pebble opened read-only with every table file held open. It needs no lock after
// that: another process may compact those files away, and they stay readable here.
type snapshot struct {
	db    *pebble.DB
	files map[string]vfs.File
	stamp Stamp
}

func openSnapshot(dir string) (_ *snapshot, err error) {
	s := &snapshot{files: map[string]vfs.File{}}
	defer func() {
		if err != nil {
			_ = s.close()
		}
	}()
	defer catch(&err)

	names, err := vfs.Default.List(dir)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if path := vfs.Default.PathJoin(dir, name); strings.HasSuffix(name, ".sst") {
			f, err := vfs.Default.Open(path)
			if err != nil {
				return nil, err
			}
			s.files[path] = f
		}
	}
	o := options(heldFS{vfs.Default, s.files}, func(err error) { panic(err) })
	o.ReadOnly, o.DisableTableStats = true, true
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
func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

// Get implements state.Base.
func (s *snapshot) Get(key string, use func([]byte)) (err error) {
	defer catch(&err)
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

// Scan implements state.Base.
func (s *snapshot) Scan(from, to string, yield func(string, []byte) bool) error {
	rows, err := s.db.NewIter(&pebble.IterOptions{LowerBound: []byte(from), UpperBound: []byte(to)})
	if err != nil {
		return err
	}
	for more := rows.First(); more; more = rows.Next() {
		value, err := rows.ValueAndErr()
		if err != nil || !yield(string(rows.Key()), value) {
			return errors.Join(err, rows.Close())
		}
	}
	return rows.Close()
}

func (s *snapshot) close() (err error) {
	if s == nil {
		return nil
	}
	if s.db != nil {
		err = s.db.Close()
	}
	for _, f := range s.files {
		err = errors.Join(err, f.Close())
	}
	return err
}

type heldFS struct {
	vfs.FS
	files map[string]vfs.File
}

func (fs heldFS) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
	if f, held := fs.files[name]; held {
		return heldFile{f}, nil
	}
	return fs.FS.Open(name, options...)
}

type heldFile struct{ vfs.File }

func (heldFile) Close() error { return nil }
