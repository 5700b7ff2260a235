package contest

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/ops/contests"
	"github.com/record/record/ledger"
)

func Hold(a *app.App) *cobra.Command {
	req := ledger.HoldRequest{For: contests.DefaultHold}
	command := &cobra.Command{
		Use:   "hold NEED --reason REASON",
		Short: "Pause everyone else's writes to a need",
		Long: `Pause everyone else's writes to a need, until record unhold or until the hold lapses. Hold again to
move its end. A hold never blocks a veto or a dispute, and the need's results are marked as held.

A result that arrives meanwhile is kept as held, with exit code 4. Its claim can still be renewed,
and submits again afterwards.`,
		Example:           `  record hold n8 --reason "the question is being reworded" --for 1h`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.UnfinishedNeeds)),
	}
	param.ReasonFlag(command, &req.Reason)
	command.Flags().Var(param.Duration(&req.For), "for", "how long the hold lasts")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		req.Need = args[0]
		n, err := l.Hold(ctx, req)
		return a.AnswerUnless(err, n, func() {
			if n.Hold == nil { // a retry, after the hold
				a.Printf("%s is no longer on hold\n", n.ID)
				return
			}
			a.Printf("%s is on hold by %s until %s\n", n.ID, n.Hold.Actor, app.Moment(n.Hold.Expires))
		})
	})
	return command
}

func Unhold(a *app.App) *cobra.Command {
	var req ledger.UnholdRequest
	var force bool
	command := &cobra.Command{
		Use:               "unhold NEED",
		Short:             "End a hold",
		Long:              "End your hold on a need. With --force and a reason, end another actor's, on the record.",
		Example:           "  record unhold n8\n  record unhold n8 --force --reason \"its holder has left\"",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.HeldNeeds)),
	}
	command.Flags().BoolVar(&force, "force", false, "end another actor's hold")
	param.ReasonFlag(command, &req.Reason)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		unhold := l.Unhold
		if req.Need = args[0]; force {
			unhold = l.BreakHold
		}
		n, err := unhold(ctx, req)
		return a.AnswerUnless(err, n, func() { a.Printf("the hold is over, and %s is %s\n", n.ID, n.Status) })
	})
	return command
}

func Stop(a *app.App) *cobra.Command {
	var req ledger.StopRequest
	command := &cobra.Command{
		Use:               "stop NEED --reason REASON",
		Short:             "Retire a need for good",
		Long:              "Retire a need for good. It takes no more claims. Its live claim ends, and late work is kept as\nstopped, with exit code 4. The results that it has can still be judged and resolved.",
		Example:           `  record stop n8 --reason "the survey was cancelled"`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.UnfinishedNeeds)),
	}
	param.ReasonFlag(command, &req.Reason)
	command.Flags().BoolVar(&req.Cascade, "cascade", false, "also stop the needs that would wait for it for ever")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		req.Need = args[0]
		n, err := l.Stop(ctx, req)
		return a.AnswerUnless(err, n, func() {
			a.Printf("%s is stopped\n", n.ID)
			if waiting := app.Listed(n.Stranded); waiting != "" && req.Cascade {
				a.Printf("also stopped, for waiting on it: %s\n", waiting)
			} else if waiting != "" {
				a.Hint("%s can now never be ready; to stop those too: record stop %s --cascade --reason R", app.Clip(waiting), n.ID)
			}
		})
	})
	return command
}
