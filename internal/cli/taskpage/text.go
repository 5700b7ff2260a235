package taskpage

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/record/record/internal/text/termtext"
)

// Text returns users' text as Markdown that shows just that text, anywhere but at the start of a
// line. It escapes little, since people also read the page as it is.
func Text(text string) string {
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")), "\n")
	for i, line := range lines {
		lines[i] = escape([]rune(termtext.Line(strings.ReplaceAll(line, "\t", " "))))
	}
	return strings.Join(lines, "<br>")
}

func escape(line []rune) string {
	inWord := func(i int) bool {
		return i >= 0 && i < len(line) && (unicode.IsLetter(line[i]) || unicode.IsDigit(line[i]))
	}
	var out strings.Builder
	for i, r := range line {
		switch {
		case r == '_' && inWord(i-1) && inWord(i+1):
		case r == '&' && !inWord(i+1): // an entity's # is escaped in its turn
		case strings.ContainsRune("\\`*_[]<>|&~#$", r):
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// link makes a link of a web address. Any other source, javascript: among them, stays text.
func link(source string) string {
	scheme, rest, _ := strings.Cut(strings.ToLower(source), "://")
	unfit := func(r rune) bool {
		return unicode.IsSpace(r) || !unicode.IsGraphic(r) || strings.ContainsRune("<>|\\`", r)
	}
	if (scheme != "http" && scheme != "https") || rest == "" || strings.ContainsFunc(source, unfit) {
		return Text(source)
	}
	return "<" + source + ">"
}

func moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

type document struct{ strings.Builder }

func (d *document) printf(format string, args ...any) { fmt.Fprintf(d, format, args...) }

func (d *document) row(cells ...string) { d.printf("| %s |\n", strings.Join(cells, " | ")) }

func (d *document) header(names ...string) {
	d.row(names...)
	d.printf("|%s\n", strings.Repeat("---|", len(names)))
}

// joined leaves out the parts that are empty.
func joined(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}
