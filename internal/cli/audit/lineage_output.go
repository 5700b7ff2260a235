package audit

import (
	"bytes"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/termtext"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

// savedGraph is the answer when the graph itself went to a file.
type savedGraph struct {
	Path   string         `json:"path"`
	Format lineage.Format `json:"format"`
	Nodes  int            `json:"node_count"`
	Edges  int            `json:"edge_count"`
	Cut    lineage.Cut    `json:"cut"`
}

// lineageFormat returns no format when the graph is to be listed on a terminal.
func lineageFormat(a *app.App, output, name string) (format lineage.Format, err error) {
	toFile := output != "" && output != "-"
	switch {
	case name != "":
		format, err = lineage.ParseFormat(app.Squeeze(name))
	case toFile:
		format, err = lineage.FormatOf(output)
	case a.JSON:
		format = lineage.JSON
	case !app.IsTerminal(os.Stdout):
		format = lineage.SVG
	}
	switch {
	case err != nil || toFile:
	case a.JSON && format != lineage.JSON && format != lineage.PROV:
		err = app.Usagef("--json keeps stdout for JSON; name a file for the %s with -o", format)
	case (format == lineage.PNG || format == lineage.PDF) && app.IsTerminal(os.Stdout):
		err = app.Usagef("a terminal cannot show a %s; name a file with -o", strings.ToUpper(string(format)))
	}
	return format, err
}

// DrawingError classes the lineage package's refusals as bad input.
func DrawingError(err error) error {
	switch {
	case errors.Is(err, lineage.ErrTooLarge):
		return apierr.New(ledger.BadInput, "too-large", "%v", err)
	case errors.Is(err, lineage.ErrInvalid):
		return app.Usagef("%v", err)
	}
	return err
}

func renderGraph(ctx context.Context, a *app.App, g *lineage.Graph, opts lineage.Options) ([]byte, error) {
	var out bytes.Buffer
	opts.Notify = func(message string) { a.Hint("%s", message) }
	err := lineage.Write(ctx, &out, g, opts)
	return out.Bytes(), DrawingError(err)
}

// SaveGraph opens the file only once the graph is drawn, so that a refusal spoils no earlier one.
func SaveGraph(ctx context.Context, a *app.App, g *lineage.Graph, path string, opts lineage.Options) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return app.Usagef("%s is a folder; name a file to write", path)
	}
	data, err := renderGraph(ctx, a, g, opts)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

func printGraph(ctx context.Context, a *app.App, g *lineage.Graph, opts lineage.Options) error {
	a.Progress.Clear()
	if opts.Format == "" {
		listGraph(a, g)
		return nil
	}
	data, err := renderGraph(ctx, a, g, opts)
	switch {
	case err != nil:
		return err
	case !app.IsTerminal(os.Stdout):
	case opts.Format == lineage.JSON || opts.Format == lineage.PROV:
		data = termtext.JSON(data)
	default:
		data = []byte(termtext.Block(string(data)))
	}
	a.Answered = true
	_, err = a.Stdout.Write(data)
	return err
}

func listGraph(a *app.App, g *lineage.Graph) {
	above := map[string][]string{}
	for _, e := range g.Edges {
		above[e.To] = append(above[e.To], e.From)
	}
	rows := [][]string{{"ID", "STATUS", "LABEL", "FROM"}}
	for _, n := range g.Nodes[max(0, len(g.Nodes)-param.RowsOnScreen):] {
		rows = append(rows, []string{n.ID, statusAndMarks(n), app.Clip(n.Label), app.Clip(app.Listed(above[n.ID]))})
	}
	if len(g.Nodes) > 0 {
		a.Table(rows)
	}
	a.Printf("%s\n", g.Summary())
	_ = a.Stdout.Flush()
	if len(g.Nodes) > param.RowsOnScreen {
		a.Hint("these are the latest %d", param.RowsOnScreen)
	}
	a.Hint("for a picture, add: -o lineage.svg")
}

func statusAndMarks(n lineage.Node) string {
	return app.Listed(append([]string{n.Status}, n.Names()...))
}
