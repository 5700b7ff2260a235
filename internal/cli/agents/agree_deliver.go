package agents

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func agreeDeliverCommand(a *app.App) *cobra.Command {
	var req ledger.DeliverCommitmentRequest
	command := &cobra.Command{
		Use:   "deliver COMMITMENT --commit SHA",
		Short: "Deliver a commitment with a commit on the target branch",
		Long: `Check that a commit is on the plan's target branch, then claim the commitment's need and submit the
commit as its result. A commitment is named by its id in the plan, as g9/rename, or by its need.`,
		Example:           "  record agree deliver rename --commit HEAD",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.Commitments)),
	}
	command.Flags().Var(param.Text(&req.Commit), "commit", "the commit, in any spelling that git takes")
	_ = command.MarkFlagRequired("commit")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		req.Commitment = args[0]
		if err := inCheckout(ctx, l, &req); err != nil {
			return err
		}
		d, err := l.DeliverCommitment(ctx, req)
		if err != nil {
			return err
		}
		return a.Answer(d, func() {
			a.Printf("delivered %s/%s (%s) as %.12s on %s; the evidence is %s\n", d.Agreement, d.ID, d.Need, d.Commit, d.TargetBranch, d.Evidence)
			app.Section(a, "ready now", d.Ready, commitmentRow)
		})
	})
	return command
}
