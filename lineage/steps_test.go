package lineage_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/record/record/lineage"
)

func numbered(format string, n int) (paths []string) {
	for i := range n {
		paths = append(paths, fmt.Sprintf(format, i))
	}
	return paths
}

func (b *builder) files(need, step, status string, paths []string) (ids []string) {
	for _, path := range paths {
		ids = append(ids, b.artifact(need, path, status, "ana"))
		b.last().Path, b.last().Step, b.last().Claim, b.last().Implicit = path, step, "c"+need[1:], true
		if step != "" {
			b.edge(step, b.last().ID, lineage.Writes)
		}
	}
	return ids
}

func (b *builder) implicit(subject string) string {
	need := b.need(subject, "fulfilled")
	b.last().Implicit = true
	return need
}

// sources records files as run does for the inputs that it has not seen.
func (b *builder) sources(paths ...string) []string {
	return b.files(b.implicit("source files"), "", "accepted", paths)
}

// run records a step, and returns its outputs.
func (b *builder) run(subject string, inputs []string, paths ...string) []string {
	need := b.implicit(subject)
	step := b.node("i", lineage.Node{Kind: lineage.Step, Status: "accepted", Label: subject, Actor: "ana", Need: need, Recipe: "a0"})
	for _, input := range inputs {
		b.edge(input, step, lineage.Reads)
	}
	return b.files(need, step, "accepted", paths)
}

func edgesOfKind(g *lineage.Graph, kind lineage.EdgeKind) (edges []string) {
	for _, e := range g.Edges {
		if e.Kind == kind {
			edges = append(edges, fmt.Sprint(e.From, ">", e.To, "×", e.Count))
		}
	}
	return edges
}

func TestStepsSelectTheArtifactsThatPlainParentsWould(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 2))
		var b builder
		files := b.sources("a.csv", "b.json", "c.png")
		for i := range 8 {
			inputs := slices.DeleteFunc(slices.Clone(files), func(string) bool { return random.IntN(len(files)) > 1 })
			files = append(files, b.run(fmt.Sprint("step ", i), inputs, numbered("out%d."+[]string{"csv", "png"}[i%2], 1+random.IntN(3))...)...)
			b.last().Tainted = random.IntN(2) == 0
		}
		plain := selected(t, &b.Graph, sel{})
		plain.Nodes = slices.DeleteFunc(plain.Nodes, func(n lineage.Node) bool { return n.Kind == lineage.Step })
		plain.Edges = slices.DeleteFunc(plain.Edges, func(e lineage.Edge) bool { return e.Kind == lineage.Reads || e.Kind == lineage.Writes })
		for i := range plain.Edges {
			plain.Edges[i].Step = ""
		}
		for i := range plain.Nodes {
			plain.Nodes[i].Step = ""
		}
		focus := []string{files[random.IntN(len(files))]}
		for _, s := range []sel{
			{Focus: focus, Up: new(random.IntN(3)), Down: new(random.IntN(3)), ArtifactsOnly: true},
			{Focus: focus, Up: new(2), Collapse: lineage.ByNeed}, {Collapse: lineage.ByType}, {Status: []string{"tainted"}, ArtifactsOnly: true},
		} {
			want, got := selected(t, plain, s), selected(t, &b.Graph, s)
			if diff := cmp.Diff(edgesOfKind(want, lineage.Derives), edgesOfKind(got, lineage.Derives)); diff != "" || ids(want) != ids(got) {
				t.Fatalf("seed %d, %+v: got %s, want %s\n%s", seed, s, ids(got), ids(want), diff)
			}
		}
	}
}

func TestAWideStepCostsItsInputsPlusItsOutputs(t *testing.T) {
	var b builder
	outputs := b.run("wide", b.sources(numbered("in/%d", 1000)...), numbered("out/%d", 1000)...)
	b.run("narrow", outputs[:3], "x", "y")
	g := selected(t, &b.Graph, sel{})
	if derives := edgesOfKind(g, lineage.Derives); len(derives) != 6 || g.Cut.Derives != 1_000_000 || len(g.Edges) > 4100 {
		t.Errorf("got %d edges, of which %d derive; %+v", len(g.Edges), len(derives), g.Cut)
	}
	if g := selected(t, &b.Graph, sel{Focus: outputs[:1], Up: new(1)}); len(edgesOfKind(g, lineage.Derives)) != 1000 || g.Cut.Derives != 0 {
		t.Errorf("one output: %+v", g.Cut)
	}
	if g := selected(t, &b.Graph, sel{StepsOnly: true}); edgesOfKind(g, lineage.Derives) != nil {
		t.Error("StepsOnly kept a derives edge")
	}
}

func TestCollapseByPath(t *testing.T) {
	var b builder
	script := b.sources("fit.py")
	for range 3 {
		b.run("fit", append(b.sources("raw.csv"), script...), "model.json")
	}
	b.last().Vetoed = true
	b.need("review it", "open", b.last().ID)
	g := selected(t, &b.Graph, sel{Collapse: lineage.ByPath})
	var got []string
	for _, n := range g.Nodes {
		got = append(got, fmt.Sprint(n.Kind, " ", n.Label, " ", n.Count, n.Marked))
	}
	want := "group fit.py 1 map[]|group raw.csv 3 map[]|group fit 3 map[]|group model.json 3 map[vetoed:1]|need review it 0 map[]"
	if strings.Join(got, "|") != want || len(edgesOfKind(g, lineage.Derives)) != 2 || g.Nodes[3].Path != "model.json" || g.Nodes[3].CutUp != 0 {
		t.Errorf("got %v and %v", got, g.Edges)
	}
}
