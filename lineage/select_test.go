package lineage_test

import (
	"errors"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/record/record/lineage"
)

type sel = lineage.Selection

func TestSelect(t *testing.T) {
	for _, c := range []struct {
		sel  sel
		want string
		cut  lineage.Cut
	}{
		{sel{}, "n1 a2 n3 a4 a5 a6 n7 a8 n9 a10 n11 a12 n13", lineage.Cut{}},
		{sel{Focus: []string{"a6"}}, "n1 a2 n3 a6 n9 a10 n11 a12 n13", lineage.Cut{Beyond: 3, Failed: 2}},
		{sel{Focus: []string{"a10"}, Up: new(1)}, "n3 a6 n7 a8 n9 a10", lineage.Cut{Beyond: 6, Failed: 2}},
		{sel{Focus: []string{"a10"}, Up: new(0)}, "n9 a10", lineage.Cut{Beyond: 3}},
		{sel{Focus: []string{"a6"}, Up: new(lineage.All), Attempts: true}, "n1 a2 n3 a4 a5 a6", lineage.Cut{Beyond: 4}},
		{sel{Focus: []string{"a6"}, ArtifactsOnly: true}, "a2 a6 a10 a12", lineage.Cut{Beyond: 3, Needs: 4}},
		{sel{Focus: []string{"n3"}, Down: new(1), ArtifactsOnly: true}, "n3 a4 a5 a6", lineage.Cut{Beyond: 5}},
		{sel{Focus: []string{"a4", "a8"}, Down: new(1)}, "n3 a4 n7 a8 n9 a10", lineage.Cut{Beyond: 4, Failed: 1}},
		{sel{ArtifactsOnly: true}, "a2 a4 a5 a6 a8 a10 a12", lineage.Cut{Needs: 6}},
		{sel{Focus: []string{"a2"}, To: "a10"}, "n1 a2 n3 a6 n9 a10", lineage.Cut{Beyond: 6, Failed: 2}},
		{sel{Focus: []string{"a10"}, To: "a8"}, "n7 a8 n9 a10", lineage.Cut{Beyond: 2}},
		{sel{Status: []string{"failed", "lease-lost", "tainted"}}, "a4 a5 a10", lineage.Cut{Status: 10, Failed: 1}},
		{sel{Focus: []string{"a2"}, Status: []string{"failed"}}, "a2 a4", lineage.Cut{Status: 9, Failed: 2}},
		{sel{Status: []string{"held"}}, "", lineage.Cut{Status: 13, Failed: 3}},
	} {
		if g := selected(t, story(), c.sel); ids(g) != c.want || g.Cut != c.cut {
			t.Errorf("%+v: got %q, %+v; want %q, %+v", c.sel, ids(g), g.Cut, c.want, c.cut)
		}
	}
}

func TestSelectRefuses(t *testing.T) {
	for want, s := range map[string]sel{
		"no node":           {Focus: []string{"a99"}},
		"start from a node": {Up: new(1)},
		"any of a2, a4":     {Focus: []string{"a2", "a4"}, To: "a6"},
		"whole paths":       {Focus: []string{"a2"}, To: "a6", Down: new(1)},
		"0 or more":         {Focus: []string{"a2"}, Up: new(-2)},
		"cannot collapse":   {Collapse: "colour"},
		"no path joins":     {Focus: []string{"a12"}, To: "a8"},
		"is not a status":   {Status: []string{"acepted"}},
	} {
		if _, err := lineage.Select(story().Source(), s); !errors.Is(err, lineage.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", s, err, want)
		}
	}
}

// plainReach relaxes every edge once a step.
func plainReach(g *lineage.Graph, start string, steps int, up bool) map[string]bool {
	reached := map[string]bool{start: true}
	for range steps {
		before := maps.Clone(reached)
		for _, e := range g.Edges {
			if up && before[e.To] {
				reached[e.From] = true
			} else if !up && before[e.From] {
				reached[e.To] = true
			}
		}
	}
	return reached
}

func TestSelectAgreesWithAPlainWalk(t *testing.T) {
	for seed := range uint64(120) {
		g, random := randomRun(seed, 25, 8), rand.New(rand.NewPCG(seed, 1))
		x, y := g.Nodes[random.IntN(10)].ID, g.Nodes[10+random.IntN(len(g.Nodes)-10)].ID
		s := sel{Focus: []string{y}, Up: new(random.IntN(5)), Down: new(random.IntN(5))}
		want := plainReach(g, y, *s.Up, true)
		maps.Copy(want, plainReach(g, y, *s.Down, false))
		if above := plainReach(g, y, 60, true); seed%2 == 0 && above[x] {
			s, want = sel{Focus: []string{y}, To: x}, plainReach(g, x, 60, false)
			maps.DeleteFunc(want, func(id string, _ bool) bool { return !above[id] })
		}
		for _, n := range g.Nodes {
			if want[n.ID] && n.Need != "" {
				want[n.Need] = true
			}
		}
		expected, beyond := lineage.Graph{}, map[string]bool{}
		for _, n := range g.Nodes {
			for _, e := range g.Edges {
				switch {
				case !want[n.ID]:
				case e.To == n.ID && want[e.From]:
					expected.Edges = append(expected.Edges, e)
				case e.To == n.ID:
					n.CutUp, beyond[e.From] = n.CutUp+1, true
				case e.From == n.ID && !want[e.To]:
					n.CutDown, beyond[e.To] = n.CutDown+1, true
				}
			}
			if want[n.ID] {
				expected.Nodes = append(expected.Nodes, n)
			}
		}
		got := selected(t, g, s)
		if diff := cmp.Diff(expected.Nodes, got.Nodes); diff != "" || got.Cut.Beyond != len(beyond) {
			t.Fatalf("seed %d: %d beyond, want %d\n%s", seed, got.Cut.Beyond, len(beyond), diff)
		}
		if len(got.Edges) != len(expected.Edges) || slices.ContainsFunc(expected.Edges, func(e lineage.Edge) bool { return !slices.Contains(got.Edges, e) }) {
			t.Fatalf("seed %d: got edges %v, want %v", seed, got.Edges, expected.Edges)
		}
	}
}

// chain is a source of artifacts 1, 2, 3, … that is made up as it is read.
type chain struct {
	length int
	read   map[string]bool
	broken string
}

var errDisk = errors.New("the disk failed")

func (c chain) IDs() iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for i := 1; i <= c.length && yield(strconv.Itoa(i), nil); i++ {
			continue
		}
	}
}

func (c chain) Count() (needs, artifacts int) { return 0, c.length }

func (c chain) at(id string) (int, error) {
	if c.read != nil {
		c.read[id] = true
	}
	if id == c.broken {
		return 0, errDisk
	}
	return strconv.Atoi(id)
}

func (c chain) Node(id string) (lineage.Node, error) {
	i, err := c.at(id)
	return lineage.Node{ID: id, Seq: uint64(i), Kind: lineage.Artifact, Status: "accepted"}, err
}

func (c chain) step(from int, err error) ([]lineage.Edge, error) {
	if from < 1 || from >= c.length {
		return nil, err
	}
	return []lineage.Edge{{From: strconv.Itoa(from), To: strconv.Itoa(from + 1), Kind: lineage.Derives}}, err
}

func (c chain) In(id string) ([]lineage.Edge, error) {
	i, err := c.at(id)
	return c.step(i-1, err)
}

func (c chain) Out(id string) ([]lineage.Edge, error) { return c.step(c.at(id)) }

func TestSmallSelectionReadsOnlyWhatItShows(t *testing.T) {
	for _, s := range []sel{{Focus: []string{"500"}, Up: new(2), Down: new(3)}, {Focus: []string{"498"}, To: "503"}} {
		src := chain{length: 1_000_000, read: map[string]bool{}}
		g, err := lineage.Select(src, s)
		if read := strings.Join(slices.Sorted(maps.Keys(src.read)), " "); err != nil || read != "498 499 500 501 502 503" || ids(g) != read {
			t.Errorf("%+v read %.100s, %v", s, read, err)
		}
	}
}

func TestSourceErrorsAreReturned(t *testing.T) {
	for _, s := range []sel{{}, {Focus: []string{"2"}}, {Focus: []string{"8"}}, {Focus: []string{"2"}, To: "8"}} {
		if _, err := lineage.Select(chain{length: 9, broken: "5"}, s); !errors.Is(err, errDisk) {
			t.Errorf("%+v: got %v", s, err)
		}
	}
}

func TestTooManyNodesAreRefusedUnlessCollapsed(t *testing.T) {
	src := chain{length: lineage.MaxNodes + 1, read: map[string]bool{}}
	if _, err := lineage.Select(src, sel{}); !errors.Is(err, lineage.ErrTooLarge) || !strings.Contains(err.Error(), "collapse") || len(src.read) > 0 {
		t.Errorf("got %v after reading %d nodes", err, len(src.read))
	}
	for _, s := range []sel{{MaxNodes: 12}, {MaxNodes: 6, ArtifactsOnly: true}, {MaxNodes: 5, Collapse: lineage.ByNeed}, {MaxNodes: 8, Focus: []string{"a6"}}} {
		if _, err := lineage.Select(story().Source(), s); !errors.Is(err, lineage.ErrTooLarge) {
			t.Errorf("%+v: got %v", s, err)
		}
		s.MaxNodes++
		selected(t, story(), s)
	}
	g, err := lineage.Select(src, sel{Collapse: lineage.ByType})
	if err != nil || len(g.Nodes) != 1 || g.Nodes[0].Count != src.length || len(g.Nodes[0].Members) != 100 {
		t.Errorf("got %v", err)
	}
}

func TestCollapse(t *testing.T) {
	for by, want := range map[lineage.Collapse][]string{
		lineage.ByType:  {"task mixed: n1 n3 n7 n9 n11 n13", "csv mixed vetoed: a2 a4 a5 a6 a8", "json accepted tainted: a10", "svg accepted pruned: a12"},
		lineage.ByActor: {"ana mixed tainted: n1 a2 n3 n7 n9 a10 n11 n13", "ben mixed: a4 a6", "cho mixed vetoed: a5 a8 a12"},
		lineage.ByNeed: {
			"collect the readings fulfilled: n1 a2", "remove sensor drift fulfilled: n3 a4 a5 a6", "fetch the weather fulfilled vetoed: n7 a8",
			"fit the model fulfilled tainted: n9 a10", "plot it fulfilled: n11 a12", "write the report open: n13",
		},
	} {
		var got []string
		for _, n := range selected(t, story(), sel{Collapse: by}).Nodes {
			got = append(got, strings.Join(append([]string{n.Label, n.Status}, n.Names()...), " ")+": "+strings.Join(n.Members, " "))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("by %s:\n%s", by, diff)
		}
	}
	g := selected(t, story(), sel{Collapse: lineage.ByType, ArtifactsOnly: true})
	want := []lineage.Edge{{From: "group1", To: "group2", Kind: lineage.Derives, Count: 2}, {From: "group1", To: "group3", Kind: lineage.Derives, Count: 1}}
	if !slices.Equal(g.Edges, want) || !maps.Equal(g.Nodes[0].Statuses, map[string]int{"accepted": 3, "failed": 1, "lease-lost": 1}) {
		t.Errorf("got %v and %v", g.Edges, g.Nodes[0].Statuses)
	}
}
