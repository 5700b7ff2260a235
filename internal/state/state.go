// Package state is what the rules remember of the chain: typed tables, held as recent changes in
// memory over a stored base that never changes under them.
package state

import (
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/btree"
)

// A Base is the stored part of a state. The bytes it passes on are valid only during the call.
type Base interface {
	Get(key string, use func(value []byte)) error
	Scan(from, to string, yield func(key string, value []byte) bool) error
}

// A State may be read by many goroutines, or changed by one.
type State struct {
	base    Base
	known   *filter
	singles sync.Map       // rows of the base with an empty key, decoded
	changed map[string]any // nil marks a deleted row
	listed  btree.Set[string]
	undo    []undo
	fault   atomic.Pointer[error]
}

type undo struct {
	key        string
	value      any
	wasChanged bool
	listed     bool
}

// New returns the state that base holds. A nil base is empty.
func New(base Base) *State { return &State{base: base, changed: map[string]any{}} }

// Rebase forgets the changes, as base now holds them.
func (s *State) Rebase(base Base) {
	s.base, s.known, s.undo = base, nil, nil
	clear(s.changed)
	s.singles.Clear()
	s.listed.Clear()
}

// Err returns the first failure to read the base. Rules need not ask: a failed read looks like a
// missing row, and their caller then drops whatever they concluded.
func (s *State) Err() error {
	if err := s.fault.Load(); err != nil {
		return *err
	}
	return nil
}

func (s *State) fail(err error) {
	if err != nil {
		s.fault.CompareAndSwap(nil, &err)
	}
}

// Savepoint returns a point that Rollback can return to, until Keep is called.
func (s *State) Savepoint() int { return len(s.undo) }

// Rollback undoes everything since a savepoint.
func (s *State) Rollback(savepoint int) {
	for i := len(s.undo) - 1; i >= savepoint; i-- {
		u := s.undo[i]
		s.write(u.key, u.value, u.listed)
		if !u.wasChanged {
			delete(s.changed, u.key)
		}
	}
	s.undo = s.undo[:savepoint]
}

// Keep makes the changes so far final.
func (s *State) Keep() { s.undo = s.undo[:0] }

func (s *State) set(key string, value any, listed bool) {
	old, wasChanged := s.changed[key]
	s.undo = append(s.undo, undo{key, old, wasChanged, listed})
	s.write(key, value, listed && (old == nil) != (value == nil))
}

func (s *State) write(key string, value any, listed bool) {
	s.changed[key] = value
	switch {
	case listed && value == nil:
		s.listed.Delete(key)
	case listed:
		s.listed.Insert(key)
	}
}

var encoding = json.JoinOptions(json.OmitZeroStructFields(true), json.Deterministic(true))

// Changes passes on every row that was touched since the base, encoded, in no order. A deleted row
// has a nil value. They bring any state between the base and s up to s.
func (s *State) Changes(use func(key string, value []byte) error) error { return s.changes(false, use) }

// NetChanges is Changes for the base alone: it may leave out rows that came and went since.
func (s *State) NetChanges(use func(key string, value []byte) error) error {
	return s.changes(true, use)
}

func (s *State) changes(net bool, use func(key string, value []byte) error) error {
	for key, value := range s.changed {
		if net && value == nil && s.baseLacks(key) {
			continue
		}
		var encoded []byte
		var err error
		if value != nil {
			encoded, err = json.Marshal(value, encoding)
		}
		if err == nil {
			err = use(key, encoded)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
