package glob

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
)

// effort bounds one comparison, in states read. Patterns made to exhaust it count as overlapping.
const effort = 500_000

// An Overlap is what two sets have in common.
type Overlap struct {
	Files   []string // the paths that either set spells out, and both cover
	Example string   // a shortest path that both cover; empty only if the search was given up
}

// Meet reports whether two sets can cover the same path.
func Meet(a, b Set) (Overlap, bool) {
	var o Overlap
	paths, others := expand(a.Paths), expand(b.Paths)
	for _, pattern := range slices.Concat(paths, others) {
		if path, whole := fixedStart(pattern); whole && a.Covers(path) && b.Covers(path) && !slices.Contains(o.Files, path) {
			o.Files = append(o.Files, path)
		}
	}
	if len(o.Files) > 0 {
		o.Example = o.Files[0]
		return o, true
	}
	s := search{left: effort, excluded: slices.Concat(a.Not, b.Not)}
	for _, p := range paths {
		for _, q := range others {
			if example, found := s.common(p, q); found {
				return Overlap{Example: example}, true
			}
		}
	}
	return o, false
}

func expand(patterns []string) (all []string) {
	for _, pattern := range patterns {
		all = append(all, alternatives(pattern)...)
	}
	return all
}

type search struct {
	left     int
	excluded []string
}

// common looks for a path that fits two patterns and none that is excluded.
func (s *search) common(p, q string) (string, bool) {
	if s.left--; s.left < 0 {
		return "", true
	}
	pStart, pWhole := fixedStart(p)
	qStart, qWhole := fixedStart(q)
	// A bare name is taken for a folder only where the other pattern shows it to be one. Otherwise
	// Makefile would meet **/*.go, in Makefile/x.go.
	switch {
	case pWhole && strings.HasPrefix(qStart, pStart+"/"):
		p += "/**"
	case qWhole && strings.HasPrefix(pStart, qStart+"/"):
		q += "/**"
	case pWhole || qWhole, !strings.HasPrefix(pStart, qStart) && !strings.HasPrefix(qStart, pStart):
		return "", false
	}
	automata := []automaton{compile(p), compile(q)}
	for _, pattern := range expand(s.excluded) {
		automata = append(automata, compile(pattern))
		if _, whole := fixedStart(pattern); whole {
			automata = append(automata, compile(pattern+"/**"))
		}
	}
	return s.shortest(automata)
}

// A prefix is the start of a path, and the states that it leaves each automaton in.
type prefix struct {
	path   string
	states [][]int
}

// shortest walks breadth first to a path that the first two automata accept and no other does.
func (s *search) shortest(automata []automaton) (string, bool) {
	var start prefix
	for _, a := range automata {
		start.states = append(start.states, a.enter(nil, 0))
	}
	letters, seen := alphabet(automata), map[string]bool{}
	for queue := []prefix{start}; len(queue) > 0; queue = queue[1:] {
		for _, r := range letters {
			if r == '/' && !endsInName(queue[0].path) {
				continue
			}
			next, alive, wanted := s.extend(automata, queue[0], r)
			if s.left < 0 {
				return "", true
			}
			if wanted && endsInName(next.path) {
				return next.path, true
			}
			if key := next.key(); alive && !seen[key] {
				seen[key], queue = true, append(queue, next)
			}
		}
	}
	return "", false
}

func (s *search) extend(automata []automaton, from prefix, r rune) (next prefix, alive, wanted bool) {
	next.path, wanted = from.path+string(r), true
	for i, a := range automata {
		s.left -= 1 + len(from.states[i])
		states := a.read(from.states[i], r)
		if i < 2 && len(states) == 0 {
			return next, false, false
		}
		next.states, wanted = append(next.states, states), wanted && a.accepts(states) == (i < 2)
	}
	return next, true, wanted
}

func lastName(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

func endsInName(path string) bool { return !slices.Contains([]string{"", ".", ".."}, lastName(path)) }

func (p prefix) key() string {
	var key []byte
	if !endsInName(p.path) {
		key = append(key, lastName(p.path)+"/"...)
	}
	for _, states := range p.states {
		key = append(key, 0)
		for _, at := range states {
			key = binary.AppendUvarint(key, uint64(at)+1)
		}
	}
	return string(key)
}

// alphabet has a character from every run that the automata tell apart. An x comes first, to fill
// the wildcards of an example.
func alphabet(automata []automaton) []rune {
	letters := []rune{'.', '/', '0'}
	for _, a := range automata {
		for _, s := range a.steps {
			for bounds := range slices.Chunk(s.ranges, 2) {
				letters = append(letters, bounds[0]-1, bounds[0], bounds[1]+1)
			}
		}
	}
	slices.Sort(letters)
	return append([]rune{'x'}, slices.DeleteFunc(slices.Compact(letters), unicode.IsControl)...)
}
