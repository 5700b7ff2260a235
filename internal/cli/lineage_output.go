package cli

import (
	"bytes"
	"context"
	"errors"
	"os"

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
func (a *app) lineageFormat(output, name string) (format lineage.Format, err error) {
	toFile := output != "" && output != "-"
	switch {
	case name != "":
		format, err = lineage.ParseFormat(squeeze(name))
	case toFile:
		format, err = lineage.FormatOf(output)
	case a.json:
		format = lineage.JSON
	case !isTerminal(os.Stdout):
		format = lineage.SVG
	}
	switch {
	case err != nil || toFile:
	case a.json && format != lineage.JSON && format != lineage.PROV:
		err = usagef("--json keeps stdout for JSON; name a file for the %s with -o", format)
	case format == lineage.PNG && isTerminal(os.Stdout):
		err = usagef("a terminal cannot show a PNG; name a file with -o")
	}
	return format, err
}

// drawingError classes the lineage package's refusals as bad input.
func drawingError(err error) error {
	switch {
	case errors.Is(err, lineage.ErrTooLarge):
		return apierr.New(ledger.BadInput, "too-large", "%v", err)
	case errors.Is(err, lineage.ErrInvalid):
		return usagef("%v", err)
	}
	return err
}

func (a *app) renderGraph(ctx context.Context, g *lineage.Graph, opts lineage.Options) ([]byte, error) {
	var out bytes.Buffer
	opts.Notify = func(message string) { a.hint("%s", message) }
	err := lineage.Write(ctx, &out, g, opts)
	return out.Bytes(), drawingError(err)
}

// saveGraph opens the file only once the graph is drawn, so that a refusal spoils no earlier one.
func (a *app) saveGraph(ctx context.Context, g *lineage.Graph, path string, opts lineage.Options) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return usagef("%s is a folder; name a file to write", path)
	}
	data, err := a.renderGraph(ctx, g, opts)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

func (a *app) printGraph(ctx context.Context, g *lineage.Graph, opts lineage.Options) error {
	a.progress.clear()
	if opts.Format == "" {
		a.listGraph(g)
		return nil
	}
	data, err := a.renderGraph(ctx, g, opts)
	switch {
	case err != nil:
		return err
	case !isTerminal(os.Stdout):
	case opts.Format == lineage.JSON || opts.Format == lineage.PROV:
		data = termtext.JSON(data)
	default:
		data = []byte(termtext.Block(string(data)))
	}
	a.answered = true
	_, err = a.stdout.Write(data)
	return err
}

func (a *app) listGraph(g *lineage.Graph) {
	above := map[string][]string{}
	for _, e := range g.Edges {
		above[e.To] = append(above[e.To], e.From)
	}
	rows := [][]string{{"ID", "STATUS", "LABEL", "FROM"}}
	for _, n := range g.Nodes[max(0, len(g.Nodes)-rowsOnScreen):] {
		rows = append(rows, []string{n.ID, statusAndMarks(n), clip(n.Label), clip(listed(above[n.ID]))})
	}
	if len(g.Nodes) > 0 {
		a.table(rows)
	}
	a.printf("%s\n", g.Summary())
	_ = a.stdout.Flush()
	if len(g.Nodes) > rowsOnScreen {
		a.hint("these are the latest %d", rowsOnScreen)
	}
	a.hint("for a picture, add: -o lineage.svg")
}

func statusAndMarks(n lineage.Node) string { return listed(append([]string{n.Status}, n.Names()...)) }
