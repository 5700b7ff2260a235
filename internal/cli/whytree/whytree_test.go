package whytree

import (
	"fmt"
	"strings"
	"testing"

	"github.com/record/record/lineage"
)

// In a ladder each artifact has the two before it as parents, so the paths are too many to list.
func TestALadderIsToldOnceInShortLines(t *testing.T) {
	const length = 2000
	g := &lineage.Graph{Focus: []string{fmt.Sprint("a", length-1)}}
	for i := range length {
		need, id := fmt.Sprint("n", i), fmt.Sprint("a", i)
		g.Nodes = append(g.Nodes,
			lineage.Node{ID: need, Kind: lineage.Need, Status: "fulfilled"},
			lineage.Node{ID: id, Kind: lineage.Artifact, Status: accepted, Need: need, Label: "two\nlines \x1b[2J"})
		g.Edges = append(g.Edges, lineage.Edge{From: need, To: id, Kind: lineage.Result})
		for parent := max(0, i-2); parent < i; parent++ {
			g.Edges = append(g.Edges, lineage.Edge{From: fmt.Sprint("a", parent), To: id, Kind: lineage.Derives})
		}
	}
	lines, told := Lines(g), 0
	for _, line := range lines {
		if len([]rune(line)) > 120 || strings.ContainsAny(line, "\n\x1b") {
			t.Fatalf("bad line %q", line)
		}
		told += strings.Count(line, "[accepted]")
	}
	if told != length || len(lines) > 5*length {
		t.Errorf("%d lines tell of %d artifacts", len(lines), told)
	}
}
