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
	lines, told := Lines(g, nil), 0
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

func TestStepsAreToldWithTheirCommandsAndFoldersInALine(t *testing.T) {
	g := &lineage.Graph{Focus: []string{"a900"}}
	add := func(n lineage.Node, kind lineage.EdgeKind, from ...string) string {
		n.Status, n.Actor, n.Label, n.Seq = accepted, "ana", n.Path, uint64(len(g.Nodes))
		g.Nodes = append(g.Nodes, n)
		for _, id := range from {
			g.Edges = append(g.Edges, lineage.Edge{From: id, To: n.ID, Kind: kind})
		}
		return n.ID
	}
	script := add(lineage.Node{ID: "a1", Kind: lineage.Artifact, Path: "qc.py"}, "")
	var checked []string
	for i := range 40 {
		raw := lineage.Node{ID: fmt.Sprint("a", 100+i), Kind: lineage.Artifact, Path: fmt.Sprintf("raw/s%d.fq", i)}
		if i == 7 {
			raw.Vetoed, raw.Remarks = true, []lineage.Remark{{Mark: "vetoed", Actor: "ben", Reason: "swapped"}}
		}
		step := add(lineage.Node{ID: fmt.Sprint("i", 200+i), Kind: lineage.Step, Recipe: "a2"}, lineage.Reads, script, add(raw, ""))
		checked = append(checked, add(lineage.Node{
			ID: fmt.Sprint("a", 300+i), Kind: lineage.Artifact, Path: fmt.Sprintf("s%d/qc.txt", i), Step: step, Marks: lineage.Marks{Tainted: i == 7},
		}, lineage.Writes, step))
	}
	sum := add(lineage.Node{
		ID: "i800", Kind: lineage.Step, Recipe: "a799", InputsChanged: true, Changed: []string{"s1/qc.txt"}, Reproduced: []lineage.Reproduction{{Actor: "ben"}},
	}, lineage.Reads, checked...)
	add(lineage.Node{ID: "a900", Kind: lineage.Artifact, Path: "sum.txt", Step: sum}, lineage.Writes, sum)

	const want = `a900 sum.txt [accepted] by ana, 0001-01-01T00:00:00Z
│  step i800: its command, a799, cannot be read here
│  ! inputs changed while it ran: s1/qc.txt
│  ✓ reproduced by ben, 0001-01-01T00:00:00Z
└─ s*/qc.txt (40 files) [accepted, 1 of 40 tainted] by ana
   │  40 steps, such as i239: python3 qc.py
   ├─ a1 qc.py [accepted] by ana, 0001-01-01T00:00:00Z
   └─ raw/ (40 files) [accepted, 1 of 40 vetoed] by ana
         a107 raw/s7.fq: vetoed by ben: swapped`
	commands := map[string]string{"a2": "python3 qc.py"}
	if got := strings.Join(Lines(g, func(id string) Command { return Command{Line: commands[id]} }), "\n"); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestAPileOfAFewStepsGivesEachCommandOnce(t *testing.T) {
	g := &lineage.Graph{Focus: []string{"a99"}, Nodes: []lineage.Node{{ID: "a99", Kind: lineage.Artifact, Status: accepted}}}
	for i, name := range []string{"a", "b", "c", "d", "d"} {
		step, id := fmt.Sprint("i", i), fmt.Sprint("a", i)
		g.Nodes = append(g.Nodes, lineage.Node{ID: step, Kind: lineage.Step, Seq: uint64(i), Recipe: name},
			lineage.Node{ID: id, Kind: lineage.Artifact, Status: accepted, Label: "out/" + name, Path: "out/" + name, Step: step})
		g.Edges = append(g.Edges, lineage.Edge{From: id, To: "a99", Kind: lineage.Derives})
	}
	got := strings.Join(strings.Fields(strings.Join(Lines(g, func(id string) Command { return Command{Line: "make " + id} })[1:], "|")), " ")
	if want := "└─ out/ (4 files in 5 versions) [accepted] by | step i0: make a| step i1: make b| step i2: make c| steps i3, i4: make d"; got != want {
		t.Errorf("got %s", got)
	}
}
