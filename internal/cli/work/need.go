// Package work has the commands that share work: posting, claiming and handing in.
package work

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/describe"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func Need(a *app.App) *cobra.Command {
	return app.Family("need", "Post, list and reopen needs", needPostCommand(a), needListCommand(a), needReopenCommand(a))
}

func needListCommand(a *app.App) *cobra.Command {
	var req ledger.ListNeedsRequest
	command := &cobra.Command{
		Use:   "list",
		Short: "List open needs by pressure",
		Long: `List open needs, the one with the most pressure first, with each term of its score:

  pressure = 2·urgency + related + 0.5·depth + 0.2·ln(1 + age in minutes)`,
		Example: "  record need list --kind count\n  record need list --status parked",
		Args:    cobra.NoArgs,
	}
	command.Flags().StringVar(&req.Status, "status", "open", "only needs in this `status`, or all")
	complete.Suggest(command, "status", "open", "claimed", "held", "parked", "pending", "fulfilled", "contested", "stopped", "all")
	command.Flags().StringArrayVar(&req.Kinds, "kind", nil, "only needs of this `kind`; repeatable")
	limit := param.LimitFlag(a, command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		req.Limit = limit()
		needs, err := l.ListNeeds(ctx, req)
		if err != nil {
			return err
		}
		heading := []string{"ID", "PRESSURE", "= URGENCY", "+ RELATED", "+ DEPTH", "+ AGE", "STATUS", "KIND", "SUBJECT"}
		return app.AnswerTable(a, needs, "no needs to list", heading, func(n ledger.Need) []string {
			return []string{
				n.ID, fmt.Sprintf("%8.2f", n.Pressure), fmt.Sprintf("%9.2f", n.Terms.Urgency), fmt.Sprintf("%9.0f", n.Terms.Related),
				fmt.Sprintf("%7.1f", n.Terms.Depth), fmt.Sprintf("%5.2f", n.Terms.Age), describe.NeedStanding(n), app.Clip(n.Kind), app.Clip(n.Subject),
			}
		})
	})
	return command
}

func needReopenCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:               "reopen NEED",
		Short:             "Give a parked need a new allowance of attempts",
		Example:           "  record need reopen n8",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.Needs("parked"))),
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			n, err := l.ReopenNeed(ctx, args[0])
			if err != nil {
				return err
			}
			return a.Answer(n, func() { a.Printf("%s is open again, for %s\n", n.ID, app.Counted(n.AttemptsLeft, "attempt")) })
		}),
	}
}
