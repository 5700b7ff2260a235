package work

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/ledger"
)

func Resume(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:   "resume [NEED|CLAIM]",
		Short: "Get a new token for your own live claim",
		Long: `Carry on after losing a claim's token. The claim gets a new one and the old one is void, so of two
copies of one agent only the last to resume can finish: the other's work is kept as lease-lost.`,
		Example:           "  record resume n9",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.OwnNeeds)),
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			var req ledger.ResumeClaimRequest
			if len(args) == 1 {
				req.ID = args[0]
			}
			grant, err := l.ResumeClaim(ctx, req)
			if err != nil {
				return err
			}
			return printGrant(a, grant)
		}),
	}
}
