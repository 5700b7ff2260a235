package state

import (
	"sync/atomic"
	"unsafe"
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
	*declaration

	recent []cell[V]
	hashes []uint32 // of their keys
	at     places
	keys   keyStore
	undo   []int     // for each change, its place in recent, or made
	before []cell[V] // for each change that made no cell
	packed packed
	order  order

	// A table's only row, such as the settings, may be read for every event.
	only atomic.Pointer[cell[V]]
	none V
}

const made = -1

// placeOf returns where a key is in recent.
func (r *rows[V]) placeOf(k Key, hash uint64) (place int, changed bool) {
	if len(r.recent) == 0 {
		return 0, false
	}
	for i := hash; ; i++ {
		s := r.at[i&uint64(len(r.at)-1)]
		if s == 0 {
			return 0, false
		}
		if place = int(s&placeMask) - 1; s.hash() == hash && r.recent[place].key == k {
			return place, true
		}
	}
}

func (r *rows[V]) find(k Key) *cell[V] {
	r.checkKept()
	if k == "" {
		return r.findOnly()
	}
	if r.isEmpty() {
		return nil
	}
	hash := hashOf(k)
	if i, changed := r.placeOf(k, hash); changed {
		return &r.recent[i]
	}
	return r.older(k, hash)
}

// isEmpty reports that the table surely has no row, as most have in most ledgers.
func (r *rows[V]) isEmpty() bool {
	return len(r.recent) == 0 && r.packed.count == 0 && r.state.baseLacksTable(r.number)
}

func (r *rows[V]) findOnly() *cell[V] {
	if i, changed := r.placeOf("", 0); changed {
		return &r.recent[i]
	}
	c := r.only.Load()
	if c == nil {
		if c = r.older("", 0); c == nil {
			c = &cell[V]{}
		}
		r.only.Store(c)
	}
	return c
}

func (r *rows[V]) checkKept() {
	if r.state.rulesOnly && r.forReaders {
		r.state.fail(errNotKept)
	}
}

func (r *rows[V]) older(k Key, hash uint64) *cell[V] {
	value, changed := r.packed.get(k, hash)
	if value != nil {
		return r.decode(value)
	}
	if changed || r.state.baseLacks(r.number, k) {
		return nil
	}
	return r.stored(k)
}

func (r *rows[V]) stored(k Key) (c *cell[V]) {
	r.state.fail(r.state.base.Get(r.prefix+string(k), func(value []byte) { c = r.decode(value) }))
	return c
}

func (r *rows[V]) decode(value []byte) *cell[V] {
	c := &cell[V]{live: true}
	r.state.fail(r.layout().decodeRow(value, unsafe.Pointer(&c.row)))
	return c
}

// add makes an empty cell for a key that is not among the recent ones.
func (r *rows[V]) add(k Key, hash uint64) (place int) {
	if place = len(r.recent); 2*place >= len(r.at) {
		r.at = make(places, max(4*len(r.at), 16))
		for i, hash := range r.hashes {
			r.at.add(uint64(hash), i)
		}
	}
	r.at.add(hash, place)
	r.recent, r.hashes = append(r.recent, make([]cell[V], 1)...), append(r.hashes, uint32(hash))
	r.recent[place].key = r.keys.copyOf(k)
	r.state.recent++
	return place
}

// change returns the cell to write a row into.
func (r *rows[V]) change(k Key, live bool) *cell[V] {
	hash := hashOf(k)
	if i, changed := r.placeOf(k, hash); changed {
		return r.changeAt(i, live)
	}
	return r.changeNew(k, hash, live)
}

func (r *rows[V]) changeAt(place int, live bool) *cell[V] {
	r.noteChange(place)
	c := &r.recent[place]
	if r.before = append(r.before, *c); c.live != live {
		r.order.set(c.key, live)
	}
	c.live = live
	return c
}

func (r *rows[V]) changeNew(k Key, hash uint64, live bool) *cell[V] {
	r.noteChange(made)
	place := r.add(k, hash)
	c := &r.recent[place]
	r.order.set(c.key, live)
	c.live = live
	return c
}

func (r *rows[V]) noteChange(place int) {
	s := r.state
	s.undo, s.effort, r.undo = append(s.undo, r.number), s.effort+1, append(r.undo, place)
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
	k, hash := pop(&r.recent).key, uint64(pop(&r.hashes))
	r.at.dropLast(hash, len(r.recent))
	value, _ := r.packed.get(k, hash)
	r.order.set(k, value != nil)
	r.order.forgetSkips()
}

func (r *rows[V]) keep() { r.undo, r.before = r.undo[:0], r.before[:0] }

func (r *rows[V]) packedRows() *packed { return &r.packed }

func (r *rows[V]) pack() {
	if len(r.recent) == 0 {
		return
	}
	r.packed.warm(r.hashes)
	encoded, layout := make([]byte, 0, 512), r.layout()
	for i, hash := range r.hashes {
		if c, hash := &r.recent[i], uint64(hash); c.live {
			encoded = layout.appendRow(encoded[:0], unsafe.Pointer(&c.row))
			r.packed.put(c.key, hash, encoded)
		} else if _, packed := r.packed.get(c.key, hash); packed || !r.state.baseLacks(r.number, c.key) {
			r.packed.put(c.key, hash, nil)
		}
	}
	if len(r.recent) > 2*maxRecent {
		r.at, r.recent, r.hashes, r.before = nil, nil, nil, nil // one large change must not tax all later ones
	}
	clear(r.at)
	clear(r.recent)
	r.recent, r.hashes, r.keys = r.recent[:0], r.hashes[:0], r.keys[:0]
	r.only.Store(nil)
}

// changed reports whether the base's row under a key is out of date.
func (r *rows[V]) changed(k Key) bool {
	hash := hashOf(k)
	_, changed := r.placeOf(k, hash)
	if !changed {
		_, changed = r.packed.get(k, hash)
	}
	return changed
}
