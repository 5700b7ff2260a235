package state

import (
	"reflect"
	"sync/atomic"
)

// A cell is a row, or the fact that it was deleted.
type cell[V any] struct {
	key  Key
	live bool
	row  V
}

// rows is the memory of a table of V.
type rows[V any] struct {
	state  *State
	number int
	prefix string

	recent []cell[V]
	at     map[Key]int // in recent
	undo   []int       // for each change, its place in recent, or made
	before []cell[V]   // for each change that made no cell
	packed packed
	order  order

	// A table's only row, such as the settings, may be read for every event.
	only atomic.Pointer[cell[V]]
}

const made = -1

func (r *rows[V]) find(k Key) *cell[V] {
	if i, changed := r.at[k]; changed {
		return &r.recent[i]
	}
	if k != "" {
		return r.older(k)
	}
	c := r.only.Load()
	if c == nil {
		if c = r.older(k); c == nil {
			c = &cell[V]{}
		}
		r.only.Store(c)
	}
	return c
}

func (r *rows[V]) older(k Key) *cell[V] {
	value, changed := r.packed.get(k)
	if value != nil {
		return r.decode(value)
	}
	if changed || r.state.baseLacks(r.number, k) {
		return nil
	}
	var c *cell[V]
	r.state.fail(r.state.base.Get(r.prefix+string(k), func(value []byte) { c = r.decode(value) }))
	return c
}

func (r *rows[V]) decode(value []byte) *cell[V] {
	c := &cell[V]{live: true}
	r.state.fail(decodeRow(value, reflect.ValueOf(&c.row).Elem()))
	return c
}

// change returns the cell to write a row into.
func (r *rows[V]) change(k Key, live bool) *cell[V] {
	r.state.undo = append(r.state.undo, r.number)
	i, changed := r.at[k]
	if changed {
		r.undo, r.before = append(r.undo, i), append(r.before, r.recent[i])
	} else {
		if r.at == nil {
			r.at = map[Key]int{}
		}
		i, r.undo = len(r.recent), append(r.undo, made)
		r.state.recent++
		r.at[k], r.recent = i, append(r.recent, cell[V]{key: k})
	}
	c := &r.recent[i]
	if !changed || c.live != live {
		r.order.set(k, live)
	}
	c.live = live
	return c
}

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}

func (r *rows[V]) undoLast() {
	if i := pop(&r.undo); i != made {
		r.recent[i] = pop(&r.before)
		r.order.set(r.recent[i].key, r.recent[i].live)
		return
	}
	k := pop(&r.recent).key
	delete(r.at, k)
	value, _ := r.packed.get(k)
	r.order.set(k, value != nil)
	r.order.forgetSkips()
}

func (r *rows[V]) keep() { r.undo, r.before = r.undo[:0], r.before[:0] }

func (r *rows[V]) packedRows() *packed { return &r.packed }

func (r *rows[V]) pack() {
	if len(r.recent) == 0 {
		return
	}
	r.packed.warm(len(r.recent), func(i int) Key { return r.recent[i].key })
	encoded := make([]byte, 0, 512)
	for i := range r.recent {
		if c := &r.recent[i]; c.live {
			encoded = appendRow(encoded[:0], reflect.ValueOf(&c.row).Elem())
			r.packed.put(c.key, encoded)
		} else if _, packed := r.packed.get(c.key); packed || !r.state.baseLacks(r.number, c.key) {
			r.packed.put(c.key, nil)
		}
	}
	clear(r.at)
	clear(r.recent)
	r.recent = r.recent[:0]
	r.only.Store(nil)
}

// changed reports whether the base's row under a key is out of date.
func (r *rows[V]) changed(k Key) bool {
	_, changed := r.at[k]
	if !changed {
		_, changed = r.packed.get(k)
	}
	return changed
}
