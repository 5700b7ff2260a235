package state

import (
	"errors"
	"slices"
	"testing"
)

var forReaders = ForReaders(NewList[int]("test-readers"))

func TestATableForReadersCannotBeReadWhereItIsNotKept(t *testing.T) {
	for name, read := range map[string]func(*State){
		"get":  func(s *State) { forReaders.Get(s, "k") },
		"peek": func(s *State) { forReaders.Peek(s, "k") },
		"edit": func(s *State) { forReaders.Edit(s, "k") },
		"any":  func(s *State) { forReaders.Any(s, "k") },
		"scan": func(s *State) { _ = slices.Collect(forReaders.Under(s, "")) },
	} {
		s := New(nil)
		if read(s); s.Err() != nil || !s.ServesReaders() {
			t.Errorf("%s in a whole state: %v", name, s.Err())
		}
		s.ServeRulesOnly()
		if read(s); !errors.Is(s.Err(), errNotKept) {
			t.Errorf("%s in a state for the rules alone: %v", name, s.Err())
		}
	}
}
