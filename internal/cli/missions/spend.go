package missions

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func Spend(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "spend AMOUNT --token TOKEN",
		Short: "Draw on a claim's reservation",
		Long: `Draw on the part of a mission's budget that a claim reserved. Ask before you spend: past the
reservation or the deadline, the exit code is 4 and nothing is drawn.`,
		Example: `  record spend 2.5 --token "$TOKEN" && ./call-the-model`,
		Args:    cobra.ExactArgs(1),
	}
	token := param.TokenFlag(command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		k, err := l.Spend(ctx, ledger.SpendRequest{Token: token(), Amount: ledger.Amount(args[0])})
		if err != nil {
			return err
		}
		return a.Answer(k, func() { a.Printf("%s has spent %s of %s\n", k.ID, k.Spent, k.Reserve) })
	})
	return command
}
