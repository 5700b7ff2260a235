package agents

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func Who(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:     "who",
		Short:   "List the actors, and who is present",
		Long:    "List every actor that has written to the ledger. One is present for five minutes after its last\nevent; mail reaches the others too.",
		Example: "  record who",
		Args:    cobra.NoArgs,
	}
	limit := param.LimitFlag(a, command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		actors, err := l.Who(ctx, ledger.WhoRequest{Limit: limit()})
		if err != nil {
			return err
		}
		return app.AnswerList(a, actors, func() {
			rows := [][]string{{"ACTOR", "STATUS", "LAST SEEN", "SCOPES", "CLAIMS"}}
			for _, p := range actors.Items {
				rows = append(rows, []string{p.Actor, p.Status, app.Moment(p.LastSeen), app.Clip(app.Listed(p.Scopes)), app.Clip(app.Listed(p.Claims))})
			}
			a.Table(rows)
			a.Advise("you are %s", l.Actor())
		})
	})
	return command
}
