package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/record/record/ledger"
)

func init() {
	register(groupWork, func(a *app) *cobra.Command {
		return family("need", "Post, list and reopen needs", needPostCommand(a), needListCommand(a), needReopenCommand(a))
	})
}

func needListCommand(a *app) *cobra.Command {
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
	suggest(command, "status", "open", "claimed", "held", "parked", "pending", "fulfilled", "contested", "stopped", "all")
	command.Flags().StringArrayVar(&req.Kinds, "kind", nil, "only needs of this `kind`; repeatable")
	limit := a.limitFlag(command)
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		req.Limit = limit()
		needs, err := l.ListNeeds(ctx, req)
		if err != nil {
			return err
		}
		heading := []string{"ID", "PRESSURE", "= URGENCY", "+ RELATED", "+ DEPTH", "+ AGE", "STATUS", "KIND", "SUBJECT"}
		return answerTable(a, needs, "no needs to list", heading, func(n ledger.Need) []string {
			return []string{
				n.ID, fmt.Sprintf("%8.2f", n.Pressure), fmt.Sprintf("%9.2f", n.Terms.Urgency), fmt.Sprintf("%9.0f", n.Terms.Related),
				fmt.Sprintf("%7.1f", n.Terms.Depth), fmt.Sprintf("%5.2f", n.Terms.Age), needStanding(n), clip(n.Kind), clip(n.Subject),
			}
		})
	})
	return command
}

// needStanding is a need's status, and what keeps an open one from being claimed.
func needStanding(n ledger.Need) string {
	switch {
	case n.Status != "open":
		return n.Status
	case len(n.WaitingOn) > 0:
		return clip("open, waits for " + listed(n.WaitingOn))
	case n.Owner != "":
		return clip("open, for " + n.Owner)
	case n.Mission != "" && n.Failures > 0:
		return "open, in " + n.Mission + ", " + counted(n.Failures, "failure")
	case n.Mission != "":
		return "open, in " + n.Mission
	case n.Failures > 0:
		return "open, " + counted(n.Failures, "failure")
	}
	return n.Status
}

func needReopenCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "reopen NEED",
		Short:             "Give a parked need a new allowance of attempts",
		Example:           "  record need reopen n8",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeArgs(idOf(needs("parked"))),
		RunE: a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			n, err := l.ReopenNeed(ctx, args[0])
			if err != nil {
				return err
			}
			return a.answer(n, func() { a.printf("%s is open again, for %s\n", n.ID, counted(n.AttemptsLeft, "attempt")) })
		}),
	}
}
