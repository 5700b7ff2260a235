package main

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/record/record/lineage"
)

// TestMain puts the test binary on PATH as record-graphviz.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"record-graphviz": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		env.Setenv("TMPDIR", os.TempDir())
		return nil
	}})
}

func fan(children int) *lineage.Graph {
	g := &lineage.Graph{}
	for i := range children + 1 {
		// Boxes of different statuses are never folded.
		g.Nodes = append(g.Nodes, lineage.Node{ID: fmt.Sprint("a", i), Kind: lineage.Artifact, Status: fmt.Sprint("status ", i), Label: `"x" -> y`})
		if i > 0 {
			g.Edges = append(g.Edges, lineage.Edge{From: "a0", To: fmt.Sprint("a", i), Kind: lineage.Derives})
		}
	}
	return g
}

func draw(ctx context.Context, g *lineage.Graph, engine lineage.Engine) (svg, note string, err error) {
	var out bytes.Buffer
	err = lineage.Write(ctx, &out, g, lineage.Options{Engine: engine, Notify: func(s string) { note = s }})
	return out.String(), note, err
}

// drawUntimed is draw with the clock stopped, so that no load on the machine brings a time limit
// about: a bubble's clock stands still while anything in it waits for a process.
func drawUntimed(t *testing.T, g *lineage.Graph, engine lineage.Engine) (svg, note string, err error) {
	synctest.Test(t, func(t *testing.T) { svg, note, err = draw(t.Context(), g, engine) })
	return svg, note, err
}

func privateCache(t *testing.T) string {
	dir := t.TempDir()
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, dir)
	}
	return dir
}

func TestLineageUsesTheProgram(t *testing.T) {
	cache := privateCache(t)
	first, _, err := drawUntimed(t, fan(3), lineage.Graphviz)
	if err != nil || xml.Unmarshal([]byte(first), new(struct{})) != nil {
		t.Fatal(err, first)
	}
	if layered, _, _ := drawUntimed(t, fan(3), lineage.Layered); layered == first {
		t.Error("both engines gave the same layout")
	}
	cut := 0
	err = filepath.WalkDir(cache, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		cut++
		return os.Truncate(path, 100)
	})
	if err != nil || cut == 0 {
		t.Fatalf("found %d files in the private cache, %v", cut, err)
	}
	if again, note, err := drawUntimed(t, fan(3), lineage.Auto); again != first || note != "" || err != nil {
		t.Errorf("with a damaged cache, auto did not give Graphviz's picture: %q, %v", note, err)
	}
}

func standIn(t *testing.T, script string) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	privateCache(t)
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	if script != "" {
		if err := os.WriteFile(filepath.Join(dir, "record-graphviz"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAutoFallsBackAndGraphvizDoesNot(t *testing.T) {
	layered, _, _ := drawUntimed(t, fan(3), lineage.Layered)
	for script, want := range map[string]string{
		"":                               "nor on PATH",
		"echo out of memory >&2; exit 1": "out of memory",
		"echo 'panic: no' >&2; exit 2":   "crashed",
		"echo nonsense":                  "not a layout",
	} {
		standIn(t, script)
		if svg, note, err := drawUntimed(t, fan(3), lineage.Auto); svg != layered || err != nil || strings.Contains(note, want) == (script == "") {
			t.Errorf("auto with %q: note %q, error %v", script, note, err)
		}
		if svg, _, err := drawUntimed(t, fan(3), lineage.Graphviz); svg != "" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("graphviz with %q: %v", script, err)
		}
	}
}

func TestAutoKeepsLargeGraphsFromGraphviz(t *testing.T) {
	standIn(t, "exit 1")
	for children, asked := range map[int]bool{1499: true, 1500: false} {
		if _, note, err := drawUntimed(t, fan(children), lineage.Auto); err != nil || (note != "") != asked {
			t.Errorf("%d nodes: note %q, error %v", children+1, note, err)
		}
	}
}

func TestAProgramThatHangsIsStopped(t *testing.T) {
	standIn(t, "exec /bin/sleep 600")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, _, err := draw(ctx, fan(3), lineage.Auto); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
