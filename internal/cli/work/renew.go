package work

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func Renew(a *app.App) *cobra.Command {
	var req ledger.RenewRequest
	command := &cobra.Command{
		Use:     "renew --token TOKEN",
		Short:   "Extend a claim's lease",
		Long:    "Extend a live claim's lease. A lease that has run out cannot be renewed: claim the need again.",
		Example: `  record renew --token "$TOKEN" --lease 1h`,
		Args:    cobra.NoArgs,
	}
	token := param.TokenFlag(command)
	command.Flags().Var(param.Duration(&req.Lease), "lease", "how long from now (default: as long as the first lease)")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		req.Token = token()
		k, err := l.Renew(ctx, req)
		if err != nil {
			return err
		}
		return a.Answer(k, func() { a.Printf("%s holds %s until %s\n", k.ID, k.Need, app.Moment(k.Expires)) })
	})
	return command
}
