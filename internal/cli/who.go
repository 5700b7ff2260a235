package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/ledger"
)

func init() { register(groupAgents, whoCommand) }

func whoCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "who",
		Short:   "List the actors, and who is present",
		Long:    "List every actor that has written to the ledger. One is present for five minutes after its last\nevent; mail reaches the others too.",
		Example: "  record who",
		Args:    cobra.NoArgs,
	}
	limit := a.limitFlag(command)
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		actors, err := l.Who(ctx, ledger.WhoRequest{Limit: limit()})
		if err != nil {
			return err
		}
		return answerList(a, actors, func() {
			rows := [][]string{{"ACTOR", "STATUS", "LAST SEEN", "SCOPES", "CLAIMS"}}
			for _, p := range actors.Items {
				rows = append(rows, []string{p.Actor, p.Status, moment(p.LastSeen), clip(listed(p.Scopes)), clip(listed(p.Claims))})
			}
			a.table(rows)
			a.advise("you are %s", l.Actor())
		})
	})
	return command
}
