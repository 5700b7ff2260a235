package lineage

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/record/record/lineage/internal/canvas"
)

// Mermaid's default maxEdges and maxTextSize, which a diagram cannot raise for itself.
const (
	mermaidEdges = 500
	mermaidText  = 50_000
)

// mermaidEscape keeps text from being read as Mermaid, Markdown, HTML, maths or an icon. Every
// ASCII mark that means something to one of them becomes an entity code.
func mermaidEscape(text string) string {
	// Mermaid acts on these pairs even after it has decoded them: a line break, maths, an icon,
	// and its own stand-ins for entity codes. An invisible word joiner parts them.
	for _, pair := range [...][2]string{{`\`, "n"}, {"$", "$"}, {":", "fa-"}, {"ﬂ", "°"}, {"¶", "ß"}} {
		for strings.Contains(text, pair[0]+pair[1]) {
			text = strings.ReplaceAll(text, pair[0]+pair[1], pair[0]+"\u2060"+pair[1])
		}
	}
	var b strings.Builder
	for i, r := range text {
		inWord := i > 0 && (r == '-' || r == '.' && !strings.HasSuffix(strings.ToLower(text[:i]), "www") && !unicode.IsDigit(rune(text[i-1])))
		// Anywhere in a line, "direction LR" is a statement.
		space := r == ' ' && !strings.HasSuffix(text[:i], "direction")
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || inWord || space || r == ',' || r == '/' {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}

// mermaidID keeps an id such as a14, and numbers any other, which might be a keyword.
func mermaidID(id string, place int) string {
	if len(id) > 1 && strings.ContainsRune("ani", rune(id[0])) && strings.Trim(id[1:], "0123456789") == "" {
		return id
	}
	return fmt.Sprint("node", place)
}

func writeMermaid(out *bufio.Writer, g *Graph, index map[string]int, opts Options) {
	var w strings.Builder
	direction := "TD"
	if opts.Direction == Right {
		direction = "LR"
	}
	fmt.Fprintf(&w, "flowchart %s\n", direction)
	var styles []string
	focus := setOf(g.Focus)
	for i := range g.Nodes {
		n := &g.Nodes[i]
		lines := n.description()
		for i, line := range lines {
			lines[i] = mermaidEscape(line)
		}
		style := mermaidStyle(n, focus[n.ID])
		if !slices.Contains(styles, style) {
			styles = append(styles, style)
		}
		shape := map[NodeKind]string{Artifact: `["%s"]`, Need: `("%s")`, Step: `(["%s"])`, Group: `[["%s"]]`}[n.Kind]
		fmt.Fprintf(&w, "  %s"+shape+":::look%d\n", mermaidID(n.ID, i), strings.Join(lines, "<br>"), slices.Index(styles, style))
	}
	for _, e := range g.Edges {
		arrow, words := "-->", ""
		if e.Kind.style() != Derives.style() {
			arrow, words = "-.->", canvas.OneLine(string(e.Kind))
		}
		if e.Count > 1 {
			words = strings.TrimSpace(fmt.Sprintf("%s ×%d", words, e.Count))
		}
		if words != "" {
			arrow += `|"` + mermaidEscape(words) + `"|`
		}
		fmt.Fprintf(&w, "  %s %s %s\n", mermaidID(e.From, index[e.From]), arrow, mermaidID(e.To, index[e.To]))
	}
	if g.Cut != (Cut{}) || len(g.Nodes) == 0 {
		fmt.Fprintf(&w, "  summary[\"%s\"]\n  style summary fill:none,stroke:none\n", mermaidEscape(g.Summary()))
	}
	for i, style := range styles {
		fmt.Fprintf(&w, "  classDef look%d %s\n", i, style)
	}
	if len(g.Edges) > mermaidEdges || w.Len() > mermaidText {
		opts.note("unless configured for more, Mermaid draws %d edges and %d characters, and this has %d and about %d; select less or use --collapse",
			mermaidEdges, mermaidText, len(g.Edges), w.Len())
	}
	fmt.Fprint(out, w.String())
}

func mermaidStyle(n *Node, focus bool) string {
	l, text := n.look(), canvas.Black
	if n.Pruned {
		text = l.ink
	}
	style := fmt.Sprintf("fill:%s,stroke:%s,color:%s", l.paper.Hex(), l.ink.Hex(), text.Hex())
	if l.dash != (canvas.Dash{}) {
		style += fmt.Sprintf(",stroke-dasharray:%g %g", l.dash[0], l.dash[1])
	}
	if focus {
		style += ",stroke-width:3px"
	}
	return style
}
