package lineage

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/record/record/lineage/internal/canvas"
)

// dotQuote makes text a DOT string. Graphviz reads backslash escapes and HTML entities in labels.
func dotQuote(text string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range canvas.Printable(text) {
		switch r {
		case '"', '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case '&':
			b.WriteString("&amp;")
		case '\n':
			b.WriteString(`\n`)
		default:
			b.WriteRune(r)
		}
	}
	return b.String() + `"`
}

// foldWords breaks long lines at spaces, since Graphviz does not wrap.
func foldWords(lines []string) string {
	const width = 44
	var b strings.Builder
	for _, line := range lines {
		used := width
		for word := range strings.FieldsSeq(line) {
			length := len([]rune(word))
			if used+1+length > width {
				b.WriteByte('\n')
				used = length
			} else {
				b.WriteByte(' ')
				used += 1 + length
			}
			b.WriteString(word)
		}
	}
	return strings.TrimPrefix(b.String(), "\n")
}

func dotLine(dash canvas.Dash) string {
	switch dash {
	case canvas.Dash{}:
		return "solid"
	case dotted:
		return "dotted"
	}
	return "dashed"
}

func writeDOT(w *bufio.Writer, g *Graph, opts Options) {
	direction := "TB"
	if opts.Direction == Right {
		direction = "LR"
	}
	fmt.Fprintf(w, "digraph lineage {\n  graph [rankdir=%s, fontname=Helvetica, fontsize=10, label=%s];\n", direction, dotQuote(dotCaption(g)))
	fmt.Fprint(w, "  node [shape=box, fontname=Helvetica, fontsize=10, margin=\"0.14,0.08\"];\n")
	fmt.Fprint(w, "  edge [fontname=Helvetica, fontsize=9, arrowsize=0.7];\n")
	focus := setOf(g.Focus)
	for i := range g.Nodes {
		n := &g.Nodes[i]
		l := n.look()
		style, extra := "filled,"+dotLine(l.dash), ""
		switch n.Kind {
		case Need:
			style += ",rounded"
		case Step:
			style += ",diagonals"
		case Group:
			extra = ", shape=box3d"
		}
		if focus[n.ID] {
			extra += ", penwidth=3"
		}
		if n.Pruned {
			extra += fmt.Sprintf(", fontcolor=%q", l.ink.Hex())
		}
		fmt.Fprintf(w, "  %s [label=%s, style=%q, color=%q, fillcolor=%q%s];\n",
			dotQuote(n.ID), dotQuote(foldWords(n.description())), style, l.ink.Hex(), l.paper.Hex(), extra)
	}
	for _, e := range g.Edges {
		l, extra := edgeLooks[e.Kind.style()], ""
		if l.hollow {
			extra = ", arrowhead=empty"
		}
		if e.Count > 1 {
			extra += fmt.Sprintf(`, label="×%d"`, e.Count)
		}
		fmt.Fprintf(w, "  %s -> %s [class=%s, style=%s, color=%q%s];\n",
			dotQuote(e.From), dotQuote(e.To), dotQuote(string(e.Kind)), dotLine(l.ink.Dash), l.ink.Stroke.Hex(), extra)
	}
	fmt.Fprint(w, "}\n")
}

// dotCaption is the legend in words. Drawing one would add nodes that are not in the graph.
func dotCaption(g *Graph) string {
	caption := "\n" + g.title() + ". " + g.Summary() + "\nNeeds have round corners, steps have cut ones, and artifacts have square ones."
	for style, l := range edgeLooks {
		if slices.ContainsFunc(g.Edges, func(e Edge) bool { return e.Kind.style() == style }) {
			head := "filled"
			if l.hollow {
				head = "hollow"
			}
			caption += fmt.Sprintf("\nA %s line with a %s head: %s.", dotLine(l.ink.Dash), head, l.gloss)
		}
	}
	return caption
}
