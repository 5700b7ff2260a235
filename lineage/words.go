package lineage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/rivo/uniseg"

	"github.com/record/record/lineage/internal/canvas"
)

const separator = " · "

func joinWords(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), separator)
}

func count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

// clip makes text printable and cuts it to a number of characters.
func clip(text string, limit int) string {
	rest := text
	// One character can hold any number of accents, so the bytes are bounded too.
	for n := 0; rest != "" && n < limit; n++ {
		_, after, _, _ := uniseg.FirstGraphemeClusterInString(rest, -1)
		if len(text)-len(after) > 8*limit {
			break
		}
		rest = after
	}
	if rest != "" {
		text = text[:len(text)-len(rest)] + "…"
	}
	return canvas.Printable(text)
}

func (n *Node) name() string { return cmp.Or(n.Label, n.ID) }

// facts is the line under a node's name.
func (n *Node) facts() string {
	switch {
	case n.Kind == Need:
		return joinWords(n.ID, n.Status, n.kindIfNew())
	case n.Kind != Group:
		return joinWords(n.ID, n.Status, n.By())
	case n.Path != "":
		return count(n.Count, "version")
	case n.Need != "":
		return joinWords(n.Need, n.Status, count(n.Count-1, "artifact"))
	}
	return count(n.Count, cmp.Or(n.Type, "node"))
}

// why is the reason for the node's status, or else for its first mark.
func (n *Node) why() string {
	if n.Reason == "" && len(n.Remarks) > 0 {
		return n.Remarks[0].Reason
	}
	return n.Reason
}

// kindIfNew returns the node's type, unless its name says that already.
func (n *Node) kindIfNew() string {
	if n.Kind == Group || n.Kind == Step || strings.Contains(n.Label, n.Type) {
		return ""
	}
	return n.Type
}

// tally spells out what a group holds, as in "3 accepted, 1 failed".
func (n *Node) tally() string {
	var parts []string
	for _, status := range slices.SortedFunc(maps.Keys(n.Statuses), statusOrder) {
		members := n.Statuses[status]
		if n.Need != "" && status == n.Status {
			members-- // the need itself
		}
		if members > 0 {
			parts = append(parts, humanize.Comma(int64(members))+" "+status)
		}
	}
	return strings.Join(parts, ", ")
}

// emptyAttempts tells of the claims that left no artifact.
func (n *Node) emptyAttempts() string {
	if len(n.Attempts) == 0 {
		return ""
	}
	return count(len(n.Attempts), "claim") + " came to nothing"
}

// looseEnds tells how many of the node's edges the selection cut.
func (n *Node) looseEnds() string {
	var parts []string
	if n.CutUp > 0 {
		parts = append(parts, "+"+humanize.Comma(int64(n.CutUp))+" before")
	}
	if n.CutDown > 0 {
		parts = append(parts, "+"+humanize.Comma(int64(n.CutDown))+" after")
	}
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, ", ") + " not shown"
}

// description is everything that a node's box says, a line at a time, for formats that lay text
// out themselves.
func (n *Node) description() []string {
	lines := strings.Split(clip(n.name(), 200), "\n")
	if n.Kind == Artifact {
		lines = append(lines, clip(n.kindIfNew(), 80))
	}
	_, marks := n.markWords()
	lines = append(lines, n.look().symbol+" "+clip(n.facts(), 160), clip(n.tally(), 200), clip(n.why(), 200),
		strings.Join(marks, ", "), n.emptyAttempts(), n.looseEnds())
	for i, line := range lines {
		lines[i] = canvas.OneLine(line)
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// markWords names a node's marks. A group says how many of its members have each.
func (n *Node) markWords() (marks, words []string) {
	marked := n.marked()
	for _, mark := range markNames {
		switch {
		case marked[mark] == 0:
			continue
		case n.Count > 1:
			words = append(words, humanize.Comma(int64(marked[mark]))+" of "+humanize.Comma(int64(n.Count))+" "+mark)
		default:
			words = append(words, strings.ToUpper(mark))
		}
		marks = append(marks, mark)
	}
	return marks, words
}

// Summary says in one line what the graph holds and what its selection left out.
func (g *Graph) Summary() string {
	kinds := map[NodeKind]int{}
	for i := range g.Nodes {
		kinds[g.Nodes[i].Kind]++
	}
	return summary(kinds, g.Cut.phrases())
}

func summary(kinds map[NodeKind]int, leftOut []string) string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		parts = append(parts, count(kinds[kind], string(kind)))
	}
	text := cmp.Or(strings.Join(parts, ", "), "Nothing to show") + "."
	if len(leftOut) > 0 {
		text += " Not shown: " + strings.Join(leftOut, ", ") + "."
	}
	return text
}

func (c Cut) phrases() (phrases []string) {
	add := func(n int, noun, rest string) {
		if n > 0 {
			phrases = append(phrases, count(n, noun)+rest)
		}
	}
	add(c.Beyond, "node", " one step further")
	add(c.Status, "node", " of another status")
	add(c.Failed, "failure", " among those")
	add(c.Needs, "need", "")
	add(c.Commands, "command line", "")
	add(c.Derives, "derives edge", "")
	return phrases
}

func (g *Graph) title() string { return canvas.OneLine(clip(cmp.Or(g.Title, "Lineage"), 200)) }
