package audit

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/whytree"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

func Why(a *app.App) *cobra.Command {
	const advice = "follow fewer ancestors, as with --up 3"
	req := ledger.LineageRequest{Selection: lineage.Selection{Up: new(lineage.All), Attempts: true}}
	var column string
	command := &cobra.Command{
		Use:   "why ID",
		Short: "Show where an artifact came from, and what failed on the way",
		Long: `Show a tree of where an artifact came from: its parents, the step or need that made each,
and the attempts that failed. Many files of one folder are told in one line. Name the artifact by
path, by id or by digest. A digest gives a tree for each record of those bytes. An imported
dataset goes by its name, or by NAMESPACE/NAME.`,
		Example:           "  record why report.pdf\n  record why a7 --up 2",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Node),
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			if column != "" {
				return whyColumn(ctx, a, l, args[0], column, req)
			}
			req.StepsOnly = !a.JSON
			g, err := lineageOf(ctx, a, l, args, req)
			if err != nil {
				return TooLargeFor(advice, err)
			}
			subject := nodeByID(g, g.Focus[len(g.Focus)-1])
			// The question about a need that has results is where those came from.
			if results := whytree.Results(g, subject.ID); len(results) > 0 {
				req.Focus = results
				if g, err = l.Lineage(ctx, req); err != nil {
					return TooLargeFor(advice, err)
				}
			}
			return a.Answer(struct {
				ID     string `json:"id"`
				Status string `json:"status"`
				*lineage.Graph
			}{subject.ID, subject.Status, g}, func() {
				command := func(id string) whytree.Command {
					r := recipeIn(ctx, l, id)
					return whytree.Command{Line: commandLine(r), Withheld: r.Withheld}
				}
				for _, line := range whytree.Lines(g, command) {
					a.Printf("%s\n", line)
				}
			})
		}),
	}
	command.Flags().Var(stepsValue{&req.Up}, "up", "how far to follow ancestors: a number, or all (default all)")
	command.Flags().Var(atValue{&req}, "at", "the answer as it was after that event, or at that time")
	columnFlag(command, &column)
	return command
}

func nodeByID(g *lineage.Graph, id string) lineage.Node {
	return g.Nodes[slices.IndexFunc(g.Nodes, func(n lineage.Node) bool { return n.ID == id })]
}
