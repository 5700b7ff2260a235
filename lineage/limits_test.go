package lineage_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/record/record/lineage"
)

// wideStep is a command that failed once, and then made as many outputs as it has inputs, each from all.
func wideStep(files int) (g *lineage.Graph, failed, output string) {
	var b builder
	var inputs []string
	sources := b.need("sources", "fulfilled")
	for range files {
		inputs = append(inputs, b.artifact(sources, "in.csv", "accepted", "ana"))
	}
	step := b.need("step", "fulfilled")
	failed = b.artifact(step, "stderr.txt", "failed", "ana", inputs...)
	for range files {
		output = b.artifact(step, "out.csv", "accepted", "ana", inputs...)
		b.last().Claim = "c1"
	}
	return &b.Graph, failed, output
}

func TestTooManyEdgesAreRefusedUnlessCollapsed(t *testing.T) {
	g, _, _ := wideStep(40)
	if _, err := lineage.Select(g.Source(), sel{MaxNodes: 100}); !errors.Is(err, lineage.ErrTooLarge) || !strings.Contains(err.Error(), "1,000 edges") {
		t.Errorf("got %v", err)
	}
	if folded := selected(t, g, sel{MaxNodes: 100, Collapse: lineage.ByNeed}); len(folded.Edges) != 1 {
		t.Errorf("got %d edges", len(folded.Edges))
	}
	g, _, _ = wideStep(400)
	if err := lineage.Write(t.Context(), io.Discard, g, lineage.Options{}); !errors.Is(err, lineage.ErrTooLarge) || !strings.Contains(err.Error(), "edges") {
		t.Errorf("got %v", err)
	}
}

func TestAttemptsLeaveOutTheFilesThatCameWithASelectedOne(t *testing.T) {
	whole, failed, output := wideStep(3)
	g := selected(t, whole, sel{Focus: []string{output}, Up: new(lineage.All), Attempts: true})
	if want := "n1 a2 a3 a4 n5 " + failed + " " + output; ids(g) != want || g.Cut.Beyond != 2 {
		t.Errorf("got %s, %+v; want %s", ids(g), g.Cut, want)
	}
	if g := selected(t, whole, sel{Focus: []string{"n5"}, Up: new(0), Attempts: true}); ids(g) != "n5 a6 a7 a8 a9" {
		t.Errorf("a need's own submissions: got %s", ids(g))
	}
}

func TestAWalkStopsAtTheLimit(t *testing.T) {
	for _, focus := range []string{"1", "100000"} {
		src := chain{length: 100_000, read: map[string]bool{}}
		if _, err := lineage.Select(src, sel{Focus: []string{focus}, MaxNodes: 10}); !errors.Is(err, lineage.ErrTooLarge) || len(src.read) > 11 {
			t.Errorf("got %v after reading %d nodes", err, len(src.read))
		}
	}
}
