package audit

import (
	"context"
	"maps"
	"slices"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/text/shellword"
	"github.com/record/record/internal/workspace/recipe"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

// recipeIn returns the command that an artifact describes. It is empty if the object was erased, or
// if this reader cannot have it.
func recipeIn(ctx context.Context, l *ledger.Ledger, id string) recipe.Recipe {
	r, _ := pipeline.ReadRecipe(ctx, (*op.Handle)(l), id)
	return r
}

// commandLine spells a command as it could be typed at the top of the workspace.
func commandLine(r recipe.Recipe) string {
	line := r.Line()
	if r.Folder != "" && r.Folder != "." {
		line = "cd " + shellword.Path(r.Folder) + " && " + line
	}
	if r.Subject != "" {
		line += "  # " + r.Subject
	}
	return line
}

// commandsIn returns a function that reads each command once.
func commandsIn(ctx context.Context, l *ledger.Ledger) func(id string) []string {
	read := map[string][]string{}
	return func(id string) []string {
		if _, done := read[id]; !done {
			read[id] = recipeIn(ctx, l, id).Command
		}
		return read[id]
	}
}

// currentVersions asks the workspace about the paths of a graph that may not be drawn at their
// newest. In a whole graph, those are the paths with several versions.
func currentVersions(ctx context.Context, a *app.App, l *ledger.Ledger, g *lineage.Graph) (map[string]lineage.Version, error) {
	versions := map[string]int{}
	for i := range g.Nodes {
		if n := &g.Nodes[i]; n.Kind == lineage.Artifact && n.Path != "" && n.Namespace == "" {
			versions[n.Path]++
		}
	}
	if len(g.Focus) == 0 && g.Cut.Status == 0 {
		maps.DeleteFunc(versions, func(_ string, n int) bool { return n == 1 })
	}
	if len(versions) == 0 {
		return nil, nil
	}
	survey, err := a.Survey(l)
	if err != nil {
		return nil, err
	}
	files, err := survey.Versions(ctx, slices.Sorted(maps.Keys(versions)))
	current := map[string]lineage.Version{}
	for _, f := range files {
		if f.ID != "" && !f.Several {
			current[f.Path] = lineage.Version{ID: f.ID, Digest: f.Version.Digest.String()}
		}
	}
	return current, err
}
