package manifest

import (
	"fmt"
	"path"
	"slices"
)

// A sheet gathers the checksums of each name, from one file or from the several of a bag.
type sheet struct {
	entries []Entry
	index   map[sheetKey]int
	literal map[string]string
	weak    map[int]*SyntaxError // entry → the first line that gives it a weak digest
}

// A name behind a U may turn out to be another file than the same name behind none.
type sheetKey struct {
	name      string
	universal bool
}

func newSheet() *sheet {
	return &sheet{index: map[sheetKey]int{}, literal: map[string]string{}, weak: map[int]*SyntaxError{}}
}

func (s *sheet) add(r row, sum Checksum, file string, line int) error {
	key := sheetKey{path.Clean(r.name), r.universal}
	if r.literal != "" {
		s.literal[key.name] = path.Clean(r.literal)
	}
	i, listed := s.index[key]
	var sums []Checksum
	if listed {
		sums = s.entries[i].All()
	} else {
		i = len(s.entries)
		s.index[key] = i
		s.entries = append(s.entries, Entry{Name: key.name, Line: line, Universal: r.universal})
	}
	e := &s.entries[i]
	if slices.Contains(sums, sum) {
		return nil
	}
	if _, other := find(sums, sum.Algorithm); other {
		return fmt.Errorf("%q is listed with two digests, here and on line %d; remove the wrong one", e.Name, e.Line)
	}
	if sum.Algorithm.weak() && s.weak[i] == nil {
		s.weak[i] = &SyntaxError{File: file, Line: line}
	}
	e.set(append(sums, sum))
	return nil
}

// dropMarks takes each U before a name as the name's first letter.
func (s *sheet) dropMarks() {
	for i, e := range s.entries {
		if e.Universal {
			s.entries[i].Name, s.entries[i].Universal = s.literal[e.Name], false
			delete(s.literal, e.Name)
		}
	}
}

// dropWeak takes out the weak digests that were not asked for. An entry that has no others keeps
// them, and the first such entry is the refusal.
func (s *sheet) dropWeak(asked Algorithm) (refusal error) {
	for i := range s.entries {
		e, fault := &s.entries[i], s.weak[i]
		if fault == nil {
			continue
		}
		strong := slices.DeleteFunc(slices.Clone(e.Checksums), func(c Checksum) bool { return c.Algorithm.weak() && c.Algorithm != asked })
		if len(strong) > 0 {
			e.set(strong)
		} else if a := e.Checksums[0].Algorithm; refusal == nil {
			fault.Reason = fmt.Sprintf("the only digest of %q looks like %s, which a forged file can match; to check it all the same, add --algorithm %s",
				e.Name, a.Title(), a)
			refusal = fault
		}
	}
	return refusal
}
