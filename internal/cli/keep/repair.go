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
	command := &cobra.Command{
		Use:   "repair --from COPY",
		Short: "Restore damaged events and objects from a copy",
		Long: `Restore changed and missing events and objects from a copy, and verify the result. The copy may be
older than the ledger: newer events stay. Nothing is taken unless its hash fits, and redacted bytes
never come back. Replaced segments are kept under damaged/.`,
		Example: "  record repair --from ../backup",
		Args:    cobra.NoArgs,
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			r, err := l.Repair(ctx, from)
			if err != nil {
				return err
			}
			return app.VerdictOf(r.OK, a.Answer(r, func() {
				a.Printf("restored %s and %s\n", app.Counted(r.RestoredEvents, "event"), app.Counted(r.RestoredObjects, "object"))
				for _, path := range r.Kept {
					a.Printf("kept the replaced file as %s\n", path)
				}
				audit.PrintAudit(a, r.Report)
			}))
		}),
	}
	command.Flags().Var(param.Text(&from), "from", "the `ledger` to restore from, made by record copy")
	_ = command.MarkFlagRequired("from")
	return command
}
