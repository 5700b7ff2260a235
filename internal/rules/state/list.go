package state

import (
	"iter"
	"strings"
	"sync"

	"github.com/tidwall/btree"
)

// A List is a table that can also be read in the order of its keys. It must not be changed while
// it, or any other list, is being ranged over: collect first.
type List[V any] struct{ Table[V] }

// NewList declares a list.
func NewList[V any](name string) List[V] {
	t := NewTable[V](name)
	declared[t.number].listed = true
	return List[V]{t}
}

// Any reports whether a key starts with prefix.
func (l List[V]) Any(s *State, prefix Key) (found bool) {
	r := l.in(s)
	if r.checkKept(); r.isEmpty() {
		return false
	}
	r.scan(Key(strings.Clone(string(prefix))), "", func(Key, V) bool {
		found = true
		return false
	})
	return found
}

// Under yields the rows whose keys start with prefix.
func (l List[V]) Under(s *State, prefix Key) iter.Seq[V] { return l.Rows(s, prefix, "") }

// Rows is Under from prefix+start on.
func (l List[V]) Rows(s *State, prefix, start Key) iter.Seq[V] {
	return func(yield func(V) bool) {
		l.in(s).scan(prefix, start, func(_ Key, row V) bool { return yield(row) })
	}
}

// From yields the rows whose keys start with prefix, from prefix+start on. The keys that it yields
// lack the prefix.
func (l List[V]) From(s *State, prefix, start Key) iter.Seq2[Key, V] {
	return func(yield func(Key, V) bool) { l.in(s).scan(prefix, start, yield) }
}

// An order sorts the keys of a table's changed rows that are not deleted. A replay never reads most
// lists in order, so it is kept only from the first scan on.
type order struct {
	build sync.Once
	keys  *btree.Set[Key]

	// A queue is read from its front, which is where its rows are deleted. So for each stored key that
	// a scan began at, skips notes the key before which the base has no row that still counts.
	mu    sync.Mutex
	skips map[Key]Key
}

const maxSkips = 1024

func (o *order) set(k Key, live bool) {
	switch {
	case o.keys == nil:
	case live:
		o.keys.Insert(Key(strings.Clone(string(k)))) // or it would keep all the keys beside it alive
	default:
		o.keys.Delete(k)
	}
}

func (o *order) forgetSkips() { o.skips = nil }

func (o *order) skip(from Key) Key {
	o.mu.Lock()
	defer o.mu.Unlock()
	return max(from, o.skips[from])
}

func (o *order) noteSkip(from, to Key) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.skips == nil || len(o.skips) >= maxSkips {
		o.skips = map[Key]Key{}
	}
	o.skips[from] = to
}

func (r *rows[V]) sortKeys() {
	r.order.keys = &btree.Set[Key]{}
	for key, value := range r.packed.all {
		if value != nil {
			r.order.keys.Insert(Key(key))
		}
	}
	for i := range r.recent {
		r.order.set(r.recent[i].key, r.recent[i].live)
	}
}

func (r *rows[V]) scan(prefix, start Key, yield func(Key, V) bool) {
	r.checkKept()
	r.order.build.Do(r.sortKeys)
	from := prefix + start
	if r.state.baseLacksAll(r.number, prefix) {
		r.order.keys.Ascend(from, func(k Key) bool { return k.startsWith(prefix) && yield(k[len(prefix):], r.find(k).row) })
		return
	}
	r.merge(prefix, from, yield)
}

// merge yields the changed rows and those of the base in one order.
func (r *rows[V]) merge(prefix, from Key, yield func(Key, V) bool) {
	changed := r.order.keys.Iter()
	more, goOn := changed.Seek(from), true
	yieldChanged := func(while func(Key) bool) {
		for ; goOn && more && while(changed.Key()); more = changed.Next() {
			goOn = yield(changed.Key()[len(prefix):], r.find(changed.Key()).row)
		}
	}
	r.scanBase(prefix, from, func(stored Key, value []byte) bool {
		if yieldChanged(func(k Key) bool { return k < stored }); goOn {
			c := r.decode(value)
			goOn = r.state.Err() == nil && yield(stored[len(prefix):], c.row)
		}
		return goOn
	})
	yieldChanged(func(k Key) bool { return k.startsWith(prefix) })
}

// scanBase yields the rows of the base that have not changed.
func (r *rows[V]) scanBase(prefix, from Key, yield func(Key, []byte) bool) {
	start, end := Key(r.prefix)+from, (Key(r.prefix) + prefix).Past()
	first := r.order.skip(start)
	if first >= end {
		return
	}
	front := end
	r.state.fail(r.state.base.Scan(string(first), string(end), func(key string, value []byte) bool {
		k := Key(key[len(r.prefix):])
		if r.changed(k) {
			return true
		}
		front = min(front, Key(key))
		return yield(k, value)
	}))
	if front != first {
		r.order.noteSkip(start, front)
	}
}
