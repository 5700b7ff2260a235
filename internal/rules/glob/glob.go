// Package glob says which paths a set of patterns covers, and whether two sets can cover the same
// path, be there such a file or not.
//
// Paths and patterns are relative and use slashes. In a pattern * and ? stay within one name, **
// spans folders, [a-z] is a class, {a,b} gives alternatives, and a backslash escapes. A pattern with
// no wildcard also covers everything below it.
package glob

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	maxLength       = 1024
	maxAlternatives = 64
	special         = `*?[]{}\`
)

// A Set covers what one of Paths covers and none of Not does.
type Set struct{ Paths, Not []string }

// Check says what is wrong with a pattern. The other functions take only patterns that pass.
func Check(pattern string) error {
	if strings.TrimSpace(pattern) == "" || len(pattern) > maxLength || strings.ContainsFunc(pattern, unicode.IsControl) {
		return fmt.Errorf("it must be one line of 1 to %d bytes", maxLength)
	}
	if !doublestar.ValidatePattern(pattern) {
		return errors.New(`a bracket or brace is not closed; write \[ or \{ for the character itself`)
	}
	all := alternatives(pattern)
	if len(all) > maxAlternatives {
		return fmt.Errorf("its braces give more than %d alternatives", maxAlternatives)
	}
	for _, alternative := range all {
		for name := range strings.SplitSeq(alternative, "/") {
			if name == "" || name == "." || name == ".." {
				return errors.New("it must lead down from the top of the worktree, with no empty, . or .. part")
			}
		}
	}
	return nil
}

// Escape returns the pattern that stands for exactly this path.
func Escape(path string) string {
	var pattern strings.Builder
	for _, r := range path {
		if strings.ContainsRune(special, r) {
			pattern.WriteByte('\\')
		}
		pattern.WriteRune(r)
	}
	return pattern.String()
}

// Covers reports whether a path is in the set.
func (s Set) Covers(path string) bool { return anyCovers(s.Paths, path) && !anyCovers(s.Not, path) }

func anyCovers(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return slices.ContainsFunc(alternatives(pattern), func(alternative string) bool {
			start, whole := fixedStart(alternative)
			if !whole {
				return strings.HasPrefix(path, start) && doublestar.MatchUnvalidated(alternative, path)
			}
			return path == start || strings.HasPrefix(path, start+"/")
		})
	})
}

// fixedStart returns the text before a pattern's first wildcard, and whether that is all of it.
func fixedStart(pattern string) (start string, whole bool) {
	var text strings.Builder
	for i := 0; i < len(pattern); i++ {
		if strings.IndexByte("*?[", pattern[i]) >= 0 {
			return text.String(), false
		}
		if pattern[i] == '\\' && i+1 < len(pattern) {
			i++
		}
		text.WriteByte(pattern[i])
	}
	return text.String(), true
}

// alternatives multiplies out a pattern's braces. It gives up soon after maxAlternatives.
func alternatives(pattern string) []string {
	var cuts []int
	for i, depth := 0, 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[':
			i = classEnd(pattern, i)
		case c == '{':
			if depth++; depth == 1 {
				cuts = append(cuts, i)
			}
		case c == ',' && depth == 1:
			cuts = append(cuts, i)
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			cuts = append(cuts, i)
			var all []string
			for k := 1; k < len(cuts) && len(all) <= maxAlternatives; k++ {
				all = append(all, alternatives(pattern[:cuts[0]]+pattern[cuts[k-1]+1:cuts[k]]+pattern[i+1:])...)
			}
			return all
		}
	}
	return []string{pattern}
}

// classEnd returns where the class that opens at i closes.
func classEnd(pattern string, i int) int {
	for i++; i < len(pattern) && pattern[i] != ']'; i++ {
		if pattern[i] == '\\' {
			i++
		}
	}
	return min(i, len(pattern))
}
