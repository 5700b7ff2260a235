package workspace

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/record/record/internal/text/apierr"
)

// A Pattern is the place of a file or a folder, or a glob of places. A backslash keeps the next
// character from being a wildcard.
type Pattern string

const wildcards = `*?[{`

var escaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)

// Literal returns the pattern of one file or folder.
func Literal(place string) Pattern { return Pattern(escaper.Replace(place)) }

// PatternOf reads a file, a folder or a glob as a user typed it. A name that exists is never a glob.
func (w *Workspace) PatternOf(typed string) (Pattern, error) {
	place := w.PlaceOf(typed)
	if _, err := os.Lstat(w.FileOf(place)); err == nil || !strings.ContainsAny(typed, wildcards) {
		return Literal(place), nil
	}
	base, glob := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(typed)))
	if !doublestar.ValidatePattern(glob) {
		return "", apierr.Invalid("%s: there is no such file, and as a glob it has a bracket or brace that is not closed", typed)
	}
	return Pattern(path.Join(string(Literal(w.PlaceOf(filepath.FromSlash(base)))), glob)), nil
}

// Split returns the place that a pattern starts from, and the glob below it, if it has one.
func (p Pattern) Split() (base, glob string) {
	var plain []byte
	var baseEnd, globStart int
	for i := 0; i < len(p); i++ {
		switch c := p[i]; {
		case c == '\\' && i+1 < len(p):
			i++
		case c == '/':
			baseEnd, globStart = len(plain)+1, i+1
		case strings.IndexByte(wildcards, c) >= 0:
			return path.Clean(string(plain[:baseEnd])), string(p[globStart:])
		}
		plain = append(plain, p[i])
	}
	return string(plain), ""
}

// Covers returns a test of whether a place is matched by the pattern, or lies in a folder that is.
func (p Pattern) Covers() func(place string) bool {
	base, glob := p.Split()
	return func(place string) bool {
		if inside := Within(place, base); !inside || glob == "" {
			return inside
		}
		if base != "." {
			place = strings.TrimPrefix(place[min(len(base), len(place)):], "/")
		}
		for rest := strings.TrimSuffix(place, "/"); rest != "." && rest != ""; rest = path.Dir(rest) {
			if doublestar.MatchUnvalidated(glob, rest) {
				return true
			}
		}
		return false
	}
}

// CoveredBy returns a test of whether any of some patterns covers a place. A shell may have made
// thousands of them, so those without wildcards are looked up.
func CoveredBy(patterns []Pattern) func(place string) bool {
	plain := map[string]bool{}
	var globs []func(string) bool
	for _, p := range patterns {
		if base, glob := p.Split(); glob == "" {
			plain[base] = true
		} else {
			globs = append(globs, p.Covers())
		}
	}
	return func(place string) bool {
		for at, last := place, ""; at != last && len(plain) > 0; at, last = path.Dir(at), at {
			if plain[at] {
				return true
			}
		}
		for _, covers := range globs {
			if covers(place) {
				return true
			}
		}
		return false
	}
}
