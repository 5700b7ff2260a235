// Package gitattr finds out whether git would change a file's bytes on checkout, and writes the
// .gitattributes lines that stop it.
package gitattr

import (
	"fmt"
	"strings"
)

// Line returns the .gitattributes line that turns line-ending conversion off for one file. The name
// has / between its parts and is relative to the folder that holds the .gitattributes.
func Line(name string) string { return quote(pattern(name)) + " -text" }

// pattern matches just that name. The leading / also keeps a ! or # at its start from meaning anything.
func pattern(name string) string {
	return "/" + strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace(name)
}

// quote writes a pattern in git's C style if a space or control character would cut it short.
func quote(pattern string) string {
	if !strings.ContainsFunc(pattern, func(r rune) bool { return r <= ' ' || r == 0x7f }) {
		return pattern
	}
	out := []byte{'"'}
	for _, c := range []byte(pattern) {
		switch {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c < ' ' || c == 0x7f:
			out = fmt.Appendf(out, `\%03o`, c)
		default:
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}
