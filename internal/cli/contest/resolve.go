package contest

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func Resolve(a *app.App) *cobra.Command {
	var req ledger.ResolveRequest
	command := &cobra.Command{
		Use:   "resolve NEED --pick ARTIFACT --reason REASON",
		Short: "Pick the result that stands",
		Long: `Settle a need that is contested, or whose result is vetoed or disputed. The pick stands, and the
vetoes and disputes on it are lifted. Other results are kept as superseded.

You cannot pick a result that you produced or replicated.`,
		Example:           `  record resolve n11 --pick a15 --reason "it uses the revised table"`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.Needs("contested", "fulfilled"))),
	}
	command.Flags().StringVar(&req.Pick, "pick", "", "the `artifact` that stands, by id, digest or path")
	param.ReasonFlag(command, &req.Reason)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		if req.Need = args[0]; req.Pick != "" {
			if req.Pick, err = app.Resolve(ctx, l, req.Pick); err != nil {
				return err
			}
		}
		n, err := l.Resolve(ctx, req)
		if err != nil {
			return err
		}
		return a.Answer(n, func() { a.Printf("%s is %s by %s\n", n.ID, n.Status, app.Listed(n.Results)) })
	})
	return command
}
