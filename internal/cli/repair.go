package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/ledger"
)

func init() { register(groupKeep, repairCommand) }

func repairCommand(a *app) *cobra.Command {
	var from string
	command := &cobra.Command{
		Use:   "repair --from COPY",
		Short: "Restore damaged events and objects from a copy",
		Long: `Restore changed and missing events and objects from a copy, and verify the result. The copy may be
older than the ledger: newer events stay. Nothing is taken unless its hash fits, and redacted bytes
never come back. Replaced segments are kept under damaged/.`,
		Example: "  record repair --from ../backup",
		Args:    cobra.NoArgs,
		RunE: a.withLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			r, err := l.Repair(ctx, from)
			if err != nil {
				return err
			}
			return verdictOf(r.OK, a.answer(r, func() {
				a.printf("restored %s and %s\n", counted(r.RestoredEvents, "event"), counted(r.RestoredObjects, "object"))
				for _, path := range r.Kept {
					a.printf("kept the replaced file as %s\n", path)
				}
				a.printAudit(r.Report)
			}))
		}),
	}
	command.Flags().Var(textValue{&from}, "from", "the `ledger` to restore from, made by record copy")
	_ = command.MarkFlagRequired("from")
	return command
}
