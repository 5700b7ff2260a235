package state

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

type declaration struct {
	prefix     string
	row        reflect.Type
	newMemory  func(*State) memory
	layout     func() layout
	listed     bool
	forReaders bool
}

var (
	declared []*declaration
	numberOf = map[string]int{}
)

// Tables describes every table and the shape of its rows, so that an index made for others is rebuilt.
func Tables() string {
	tables := make([]string, len(declared))
	for number, table := range declared {
		tables[number] = string(appendShape([]byte(table.prefix), table.row))
	}
	slices.Sort(tables)
	return strings.Join(tables, "\n")
}

// A Table maps keys to rows of type V, which is made of numbers, texts, bytes, and of slices, maps,
// pointers and structs of those. Rows are copied shallowly: replace a row's slice or map, and never
// change it in place.
type Table[V any] struct{ number int }

// NewTable declares a table whose rows are only looked up by key. Call it before any state is made.
func NewTable[V any](name string) Table[V] {
	if _, taken := numberOf[name]; taken {
		panic("state: two tables are named " + name)
	}
	number, d := len(declared), &declaration{prefix: name + ":", row: reflect.TypeFor[V]()}
	d.newMemory = func(s *State) memory { return &rows[V]{state: s, number: number, declaration: d} }
	d.layout = sync.OnceValue(func() layout { return layoutOf(d.row, 0) })
	numberOf[name], declared = number, append(declared, d)
	return Table[V]{number}
}

// ForReaders marks a table that the rules fill and never read. See [State.ServeRulesOnly].
func ForReaders[T interface{ declaration() *declaration }](table T) T {
	table.declaration().forReaders = true
	return table
}

func (t Table[V]) declaration() *declaration { return declared[t.number] }

func (t Table[V]) in(s *State) *rows[V] { return s.tables[t.number].(*rows[V]) }

// Get returns a row, or the zero V and false.
func (t Table[V]) Get(s *State, k Key) (V, bool) {
	if c := t.in(s).find(k); c != nil {
		return c.row, c.live
	}
	var none V
	return none, false
}

// Peek is Get without the copy, for a large row. The caller must not change the row, nor use it once the table has
// changed.
func (t Table[V]) Peek(s *State, k Key) (*V, bool) {
	r := t.in(s)
	if c := r.find(k); c != nil {
		return &c.row, c.live
	}
	return &r.none, false
}

// Edit is Get and then Put, with one lookup. The caller changes the row before it uses the table again.
func (t Table[V]) Edit(s *State, k Key) *V {
	r, hash := t.in(s), hashOf(k)
	r.checkKept()
	if i, changed := r.placeOf(k, hash); changed {
		return &r.changeAt(i, true).row
	}
	old := r.older(k, hash)
	c := r.changeNew(k, hash, true)
	if old != nil {
		c.row = old.row
	}
	return &c.row
}

// JustPut is Get for a row that can only have been put since the last Keep. It never reads the base.
func (t Table[V]) JustPut(s *State, k Key) (row V, ok bool) {
	r := t.in(s)
	if i, changed := r.placeOf(k, hashOf(k)); changed {
		return r.recent[i].row, r.recent[i].live
	}
	return row, false
}

// Put stores a row.
func (t Table[V]) Put(s *State, k Key, row V) { t.in(s).change(k, true).row = row }

// Delete removes a row.
func (t Table[V]) Delete(s *State, k Key) {
	var none V
	t.in(s).change(k, false).row = none
}
