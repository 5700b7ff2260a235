package work

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func Unclaim(a *app.App) *cobra.Command {
	var force bool
	var reason string
	var cost ledger.Amount
	command := &cobra.Command{
		Use:   "unclaim [NEED]",
		Short: "Give a need back, or free a stuck one",
		Long: `Give a claimed need back, by its token. That does not count as a failed attempt.

With --force and a reason, free a need without its token. The ledger records who did that and why,
and keeps the former holder's later work as lease-lost.`,
		Example: `  record unclaim --token "$TOKEN"
  record unclaim n9 --force --reason "its machine is gone"`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.Needs("claimed"))),
	}
	token := param.TokenFlag(command)
	command.Flags().BoolVar(&force, "force", false, "free NEED without its token")
	param.ReasonFlag(command, &reason)
	param.CostFlag(command, &cost)
	command.MarkFlagsMutuallyExclusive("force", "cost")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		var k ledger.Claim
		need := append(args, "")[0]
		switch {
		case force && need == "":
			err = app.Usagef("name the need to free")
		case force:
			k, err = l.RevokeClaim(ctx, ledger.RevokeClaimRequest{Need: need, Reason: reason})
		case token() == "":
			err = app.Usagef("give the claim's --token, or free the need with --force and --reason")
		default:
			k, err = l.Unclaim(ctx, ledger.UnclaimRequest{Token: token(), Need: need, Reason: reason, Cost: cost})
		}
		return a.AnswerUnless(err, k, func() { a.Printf("%s by %s is %s, and %s is free\n", k.ID, k.Actor, k.Status, k.Need) })
	})
	return command
}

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
		return a.AnswerUnless(err, k, func() { a.Printf("%s holds %s until %s\n", k.ID, k.Need, app.Moment(k.Expires)) })
	})
	return command
}
