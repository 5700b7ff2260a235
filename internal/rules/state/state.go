// Package state is what the rules remember of the chain: typed tables over a stored base that never
// changes under them.
//
// A row is looked for in three places. Recent changes are Go values, and can be undone. Older ones are
// packed into bytes, which take far less memory. The base has the rest.
package state

import (
	"errors"
	"sync/atomic"
)

// A Base is the stored part of a state. The bytes it passes on are valid only during the call.
type Base interface {
	Get(key string, use func(value []byte)) error
	Scan(from, to string, yield func(key string, value []byte) bool) error
}

// A State may be read by many goroutines, or changed by one.
type State struct {
	base   Base
	known  *filter
	tables []memory // by the number of the table
	undo   []int    // the table of each change since Keep
	recent int      // rows that are not packed
	size   int
	sent   int // of size, at the last Drain
	effort int // see Effort
	fault  atomic.Pointer[error]

	rulesOnly bool
}

// A memory holds one table's changes since the base.
type memory interface {
	undoLast()
	keep()
	pack()
	packedRows() *packed
}

// New returns the state that base holds. A nil base is empty.
func New(base Base) *State {
	s := &State{tables: make([]memory, len(declared))}
	s.Rebase(base)
	return s
}

// Rebase forgets the changes, as base now holds them.
func (s *State) Rebase(base Base) {
	s.base, s.known, s.undo, s.recent, s.size, s.sent, s.effort = base, nil, nil, 0, 0, 0, 0
	for number, table := range declared {
		s.tables[number] = table.newMemory(s)
	}
}

var errNotKept = errors.New("a table for readers was read in a state that serves only the rules")

// ServeRulesOnly lets the rules leave out the tables that are marked with [ForReaders], from now on.
// Reading one of those then fails the state, so that no verdict can rest on it.
func (s *State) ServeRulesOnly() { s.rulesOnly = true }

// ServesReaders reports whether the tables for readers must be kept up.
func (s *State) ServesReaders() bool { return !s.rulesOnly }

// Err returns the first failure to read the base. Rules need not ask: a failed read looks like a
// missing row, and their caller then drops whatever they concluded.
func (s *State) Err() error {
	if err := s.fault.Load(); err != nil {
		return *err
	}
	return nil
}

// RecoverFailedRead is deferred around code that may rely on a row that must exist. If a read has failed, it
// turns a panic into Err. Any other panic goes on.
func (s *State) RecoverFailedRead(err *error) {
	if fault := s.Err(); fault != nil && recover() != nil {
		*err = fault
	}
}

func (s *State) fail(err error) {
	if err != nil {
		first := err
		s.fault.CompareAndSwap(nil, &first)
	}
}

// Savepoint returns a point that Rollback can return to, until Keep is called.
func (s *State) Savepoint() int { return len(s.undo) }

// Rollback undoes everything since a savepoint.
func (s *State) Rollback(savepoint int) {
	for i := len(s.undo) - 1; i >= savepoint; i-- {
		s.tables[s.undo[i]].undoLast()
	}
	s.undo = s.undo[:savepoint]
}

// More recent rows than this would not fit in a core's cache.
const maxRecent = 4096

// Keep makes the changes so far final.
func (s *State) Keep() {
	for _, number := range s.undo {
		s.tables[number].keep()
	}
	if s.undo = s.undo[:0]; s.recent > maxRecent {
		s.Pack()
	}
}

// Pack is Keep that leaves no change unpacked.
func (s *State) Pack() {
	s.undo, s.recent, s.size = s.undo[:0], 0, 0
	for _, table := range s.tables {
		table.keep()
		table.pack()
		s.size += table.packedRows().size
	}
}

// Effort counts the changes since the base or the last Drain. A row counts each time that it is put or
// deleted, since a replay must do each of those again.
func (s *State) Effort() int { return s.effort }

// Size is the bytes of memory that the packed rows take.
func (s *State) Size() int { return s.size }

// PackedRows counts the packed rows that are not deleted.
func (s *State) PackedRows() (rows int) {
	for _, table := range s.tables {
		rows += table.packedRows().live
	}
	return rows
}
