package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/ledger"
)

func init() { register(groupWork, renewCommand) }

func renewCommand(a *app) *cobra.Command {
	var req ledger.RenewRequest
	command := &cobra.Command{
		Use:     "renew --token TOKEN",
		Short:   "Extend a claim's lease",
		Long:    "Extend a live claim's lease. A lease that has run out cannot be renewed: claim the need again.",
		Example: `  record renew --token "$TOKEN" --lease 1h`,
		Args:    cobra.NoArgs,
	}
	token := tokenFlag(command)
	command.Flags().Var(durationValue{&req.Lease}, "lease", "how long from now (default: as long as the first lease)")
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		req.Token = token()
		k, err := l.Renew(ctx, req)
		if err != nil {
			return err
		}
		return a.answer(k, func() { a.printf("%s holds %s until %s\n", k.ID, k.Need, moment(k.Expires)) })
	})
	return command
}
