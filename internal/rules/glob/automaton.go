package glob

import (
	"slices"
	"strings"
)

// An automaton reads a path one character at a time. It is in a set of states, each a place in
// steps, and accepts in the place after the last step.
type automaton struct{ steps []step }

type step struct {
	kind    stepKind
	ranges  []rune // pairs of first and last
	negated bool
}

type stepKind int

const (
	one     stepKind = iota // one character that fits
	name                    // any characters but a slash
	rest                    // any characters
	folders                 // skips the two steps after it, or goes on to them
)

func literal(r rune) step { return step{ranges: []rune{r, r}} }

// compile takes a pattern without braces.
func compile(pattern string) automaton {
	var steps []step
	for i, text := 0, []rune(pattern); i < len(text); i++ {
		startsName := i == 0 || text[i-1] == '/'
		switch ahead := string(text[i:min(i+3, len(text))]); {
		case startsName && ahead == "**":
			steps, i = append(steps, step{kind: rest}), i+1
		case startsName && ahead == "**/":
			steps, i = append(steps, step{kind: folders}, step{kind: rest}, literal('/')), i+2
		case text[i] == '*':
			steps = append(steps, step{kind: name})
		case text[i] == '?':
			steps = append(steps, step{negated: true})
		case text[i] == '[':
			var class step
			class, i = compileClass(text, i+1)
			steps = append(steps, class)
		case text[i] == '\\' && i+1 < len(text):
			i++
			fallthrough
		default:
			steps = append(steps, literal(text[i]))
		}
	}
	return automaton{steps}
}

func compileClass(text []rune, i int) (class step, end int) {
	if class.negated = i < len(text) && strings.ContainsRune("!^", text[i]); class.negated {
		i++
	}
	for canSpan := false; i < len(text) && text[i] != ']'; i++ {
		spans := canSpan && text[i] == '-' && i+1 < len(text) && text[i+1] != ']'
		if spans {
			i++
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		if canSpan = !spans; spans {
			class.ranges = append(class.ranges, class.ranges[len(class.ranges)-1], text[i])
		} else {
			class.ranges = append(class.ranges, text[i], text[i])
		}
	}
	return class, i
}

func (s step) fits(r rune) bool {
	if s.kind != one {
		return s.kind == rest || (s.kind == name && r != '/')
	}
	for i := 0; i < len(s.ranges); i += 2 {
		if s.ranges[i] <= r && r <= s.ranges[i+1] {
			return !s.negated
		}
	}
	return s.negated && r != '/'
}

// enter adds a state, and those that it reaches without reading.
func (a automaton) enter(states []int, at int) []int {
	if slices.Contains(states, at) {
		return states
	}
	if states = append(states, at); at == len(a.steps) || a.steps[at].kind == one {
		return states
	}
	if a.steps[at].kind == folders {
		states = a.enter(states, at+3)
	}
	return a.enter(states, at+1)
}

func (a automaton) read(states []int, r rune) (next []int) {
	for _, at := range states {
		switch {
		case at == len(a.steps) || !a.steps[at].fits(r):
		case a.steps[at].kind == one:
			next = a.enter(next, at+1)
		default:
			next = a.enter(next, at)
		}
	}
	slices.Sort(next)
	return next
}

func (a automaton) accepts(states []int) bool { return slices.Contains(states, len(a.steps)) }
