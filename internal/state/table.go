package state

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

var tableNames = map[string]bool{}

// Tables names every table, so that an index made for another set of them is rebuilt.
func Tables() string { return strings.Join(slices.Sorted(maps.Keys(tableNames)), " ") }

// A Table maps keys to rows of type V, which JSON must be able to carry. Rows are copied
// shallowly: replace a row's slice or map, and never change it in place.
type Table[V any] struct {
	prefix string
	listed bool
}

// NewTable declares a table whose rows are only looked up by key.
func NewTable[V any](name string) Table[V] {
	if tableNames[name] {
		panic("state: two tables are named " + name)
	}
	tableNames[name] = true
	return Table[V]{prefix: name + ":"}
}

// Get returns a row, or the zero V and false.
func (t Table[V]) Get(s *State, k Key) (V, bool) {
	key := t.prefix + string(k)
	if value, changed := s.changed[key]; changed || s.baseLacks(key) {
		row, ok := value.(V)
		return row, ok
	}
	if k != "" {
		return t.stored(s, key)
	}
	// A table's only row, such as the settings, may be read for every event.
	cached, ok := s.singles.Load(key)
	if !ok {
		if row, found := t.stored(s, key); found {
			cached = row
		}
		s.singles.Store(key, cached)
	}
	row, ok := cached.(V)
	return row, ok
}

func (t Table[V]) stored(s *State, key string) (row V, ok bool) {
	s.fail(s.base.Get(key, func(value []byte) {
		ok = true
		s.fail(json.Unmarshal(value, &row))
	}))
	return row, ok
}

// Put stores a row.
func (t Table[V]) Put(s *State, k Key, row V) { s.set(t.prefix+string(k), row, t.listed) }

// Delete removes a row.
func (t Table[V]) Delete(s *State, k Key) { s.set(t.prefix+string(k), nil, t.listed) }

// A List is a table that can also be read in the order of its keys. It must not be changed while
// it, or any other list, is being ranged over: collect first.
type List[V any] struct{ Table[V] }

// NewList declares a list.
func NewList[V any](name string) List[V] {
	table := NewTable[V](name)
	table.listed = true
	return List[V]{table}
}

// Under yields the rows whose keys start with prefix.
func (l List[V]) Under(s *State, prefix Key) iter.Seq[V] {
	return func(yield func(V) bool) {
		for _, row := range l.From(s, prefix, "") {
			if !yield(row) {
				return
			}
		}
	}
}

// From yields the rows whose keys start with prefix, from prefix+start on. The keys that it yields
// lack the prefix.
func (l List[V]) From(s *State, prefix, start Key) iter.Seq2[Key, V] {
	under := l.prefix + string(prefix)
	from, to := under+string(start), string(Key(under).Past())
	return func(yield func(Key, V) bool) {
		recent := s.listed.Iter()
		more := recent.Seek(from)
		recentBefore := func(limit string) bool {
			for ; more && recent.Key() < limit; more = recent.Next() {
				if !yield(Key(recent.Key()[len(under):]), s.changed[recent.Key()].(V)) {
					return false
				}
			}
			return true
		}
		goOn := true
		if !s.baseLacksAll(under) {
			s.fail(s.base.Scan(from, to, func(key string, value []byte) bool {
				if _, changed := s.changed[key]; changed {
					return true
				}
				var row V
				s.fail(json.Unmarshal(value, &row))
				goOn = s.Err() == nil && recentBefore(key) && yield(Key(key[len(under):]), row)
				return goOn
			}))
		}
		if goOn {
			recentBefore(to)
		}
	}
}
