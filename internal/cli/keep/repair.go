package keep

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/audit"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func Repair(a *app.App) *cobra.Command {
	var from string
	var accept bool
	command := &cobra.Command{
		Use:   "repair [--from COPY] [--accept-loss]",
		Short: "Restore damaged events and objects from a copy",
		Long: `Restore changed and missing events and objects from a copy, and verify the result. The copy may be
older than the ledger: newer events stay. Nothing is taken unless its hash fits, and redacted bytes
never come back. Replaced segments are kept under damaged/.

If the chain has lost its end and no copy has all of it, --accept-loss gives those events up, and
the ledger takes writes again. Their ids will be used again.`,
		Example: "  record repair --from ../backup\n  record repair --accept-loss",
		Args:    cobra.NoArgs,
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			mend := l.Repair
			if accept {
				mend = l.AcceptLoss
			} else if from == "" {
				return app.Usagef("name a copy to restore from with --from COPY, or give up a lost tail with --accept-loss")
			}
			r, err := mend(ctx, from)
			if err != nil {
				return err
			}
			return app.VerdictOf(r.OK, a.Answer(r, func() { printRepaired(a, r, from != "", accept) }))
		}),
	}
	command.Flags().Var(param.Text(&from), "from", "the `ledger` to restore from, made by record copy")
	command.Flags().BoolVar(&accept, "accept-loss", false, "give up the events that the chain has lost from its end")
	return command
}

func printRepaired(a *app.App, r ledger.Repaired, restored, accepted bool) {
	if r.GivenUp > 0 {
		a.Printf("accepted the loss: the chain once reached event %d. Redact again whatever the lost events redacted\n", r.GivenUp)
	} else if accepted {
		a.Printf("there was no loss to accept\n")
	}
	if restored {
		a.Printf("restored %s and %s\n", app.Counted(r.RestoredEvents, "event"), app.Counted(r.RestoredObjects, "object"))
	}
	for _, path := range r.Kept {
		a.Printf("kept the replaced file as %s\n", path)
	}
	audit.PrintAudit(a, r.Report)
}
