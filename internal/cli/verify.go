package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/ledger"
)

func init() { register(groupAudit, verifyCommand) }

func verifyCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "verify",
		Short:   "Check every hash, link, rule and object",
		Example: "  record verify",
		Args:    cobra.NoArgs,
		RunE: a.withLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			report, err := l.Verify(ctx, ledger.VerifyOptions{})
			if err != nil {
				return err
			}
			err = a.answer(report, func() {
				for _, fault := range report.Faults {
					a.printf("fault: %s\n", fault.Message)
				}
				if report.OK {
					a.printf("ok: %s, %s, head %s\n", counted(report.Events, "event"), counted(report.Objects, "object"), report.Head)
				}
			})
			if err == nil && !report.OK {
				return errFaults
			}
			return err
		}),
	}
}
