package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/ledger"
)

func init() {
	register(groupContest, holdCommand)
	register(groupContest, unholdCommand)
	register(groupContest, stopCommand)
}

func holdCommand(a *app) *cobra.Command {
	req := ledger.HoldRequest{For: ledger.DefaultHold}
	command := &cobra.Command{
		Use:   "hold NEED --reason REASON",
		Short: "Pause everyone else's writes to a need",
		Long: `Pause everyone else's writes to a need, until record unhold or until the hold lapses. Hold again to
move its end.

A result that arrives meanwhile is kept as held, with exit code 4. Its claim can still be renewed,
and submits again afterwards.`,
		Example:           `  record hold n8 --reason "the question is being reworded" --for 1h`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeArgs(idOf(unfinishedNeeds)),
	}
	reasonFlag(command, &req.Reason)
	command.Flags().Var(durationValue{&req.For}, "for", "how long the hold lasts")
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		req.Need = args[0]
		n, err := l.Hold(ctx, req)
		if err != nil {
			return err
		}
		return a.answer(n, func() {
			if n.Hold == nil { // a retry, after the hold
				a.printf("%s is no longer on hold\n", n.ID)
				return
			}
			a.printf("%s is on hold by %s until %s\n", n.ID, n.Hold.Actor, moment(n.Hold.Expires))
		})
	})
	return command
}

func unholdCommand(a *app) *cobra.Command {
	var req ledger.UnholdRequest
	var force bool
	command := &cobra.Command{
		Use:               "unhold NEED",
		Short:             "End a hold",
		Long:              "End your hold on a need. With --force and a reason, end another actor's, on the record.",
		Example:           "  record unhold n8\n  record unhold n8 --force --reason \"its holder has left\"",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeArgs(idOf(heldNeeds)),
	}
	command.Flags().BoolVar(&force, "force", false, "end another actor's hold")
	reasonFlag(command, &req.Reason)
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		unhold := l.Unhold
		if req.Need = args[0]; force {
			unhold = l.BreakHold
		}
		n, err := unhold(ctx, req)
		if err != nil {
			return err
		}
		return a.answer(n, func() { a.printf("the hold is over, and %s is %s\n", n.ID, n.Status) })
	})
	return command
}

func stopCommand(a *app) *cobra.Command {
	var req ledger.StopRequest
	command := &cobra.Command{
		Use:               "stop NEED --reason REASON",
		Short:             "Retire a need for good",
		Long:              "Retire a need for good. It takes no more claims or verdicts. Its live claim ends, and late work is\nkept as stopped, with exit code 4.",
		Example:           `  record stop n8 --reason "the survey was cancelled"`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeArgs(idOf(unfinishedNeeds)),
	}
	reasonFlag(command, &req.Reason)
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		req.Need = args[0]
		n, err := l.Stop(ctx, req)
		if err != nil {
			return err
		}
		return a.answer(n, func() { a.printf("%s is stopped\n", n.ID) })
	})
	return command
}
