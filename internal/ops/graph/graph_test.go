package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

func addFiles(t *testing.T, l *ledgertest.Ledger, folder string, n int, parents []string) (ids []string) {
	t.Helper()
	req := ledger.AddRequest{Subject: folder, Parents: parents}
	for i := range n {
		path := fmt.Sprint(folder, "/", i)
		req.Files = append(req.Files, ledger.File{Name: path, At: path, Text: "the same bytes"})
	}
	added, err := l.Add(t.Context(), req)
	ledgertest.Check(t, err)
	for _, a := range added.Artifacts {
		ids = append(ids, a.ID)
	}
	return ids
}

func TestAListOfInputsIsOneNode(t *testing.T) {
	l := ledgertest.New(t)
	root := addFiles(t, l, "root", 1, nil)
	wide := addFiles(t, l, "wide", 60, addFiles(t, l, "in", 60, root))
	addFiles(t, l, "narrow", 2, wide[:40])

	g, err := l.Lineage(t.Context(), ledger.LineageRequest{})
	ledgertest.Check(t, err)
	kinds := map[lineage.EdgeKind]int{}
	for _, e := range g.Edges {
		kinds[e.Kind]++
	}
	if kinds[lineage.Reads] != 100 || kinds[lineage.Writes] != 62 || kinds[lineage.Derives] != 60+3600+80 {
		t.Errorf("got %v", kinds)
	}
	last := g.Nodes[len(g.Nodes)-1]
	around, err := l.Lineage(t.Context(), ledger.LineageRequest{Selection: lineage.Selection{Focus: []string{last.Step}, Up: new(1)}})
	ledgertest.Check(t, err)
	if last.Path != "narrow/1" || !strings.HasPrefix(around.Summary(), "40 artifacts, 2 needs, 2 steps.") {
		t.Errorf("got %+v, and %s", last, around.Summary())
	}

	impact, err := l.Impact(t.Context(), ledger.ImpactRequest{ID: root[0]})
	ledgertest.Check(t, err)
	rows := map[string]int{}
	for _, d := range impact.Items {
		rows[fmt.Sprint(d.Kind, " at ", d.Depth, " via ", len(d.Via))]++
	}
	if want := "map[artifact at 1 via 1:60 artifact at 2 via 1:60 artifact at 3 via 40:2 step at 2 via 60:1]"; fmt.Sprint(rows) != want {
		t.Errorf("got %v", rows)
	}
}
