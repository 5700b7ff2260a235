package keep

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/agent/checkout"
	"github.com/record/record/internal/agent/setup"
	"github.com/record/record/internal/cli/app"
	"github.com/record/record/ledger"
)

func Doctor(a *app.App) *cobra.Command {
	var quick bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Look for anything wrong, and name the fix",
		Long: `Audit the ledger and look at what it depends on: the lock, the disk, the index and the clock. Each
finding comes with its fix. Nothing is changed. The exit code is 1 for a fault, and 0 for a warning.`,
		Example: "  record doctor",
		Args:    cobra.NoArgs,
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			checks, err := l.Doctor(ctx, ledger.DoctorOptions{Quick: quick})
			if err != nil {
				return err
			}
			if here, err := checkout.At("."); err == nil {
				checks = append(checks, setup.Check(ctx, here, l)...)
			}
			ok := !slices.ContainsFunc(checks, func(c ledger.DoctorCheck) bool { return c.Status == ledger.Faulty })
			return app.VerdictOf(ok, a.Answer(struct {
				OK     bool                 `json:"ok"`
				Checks []ledger.DoctorCheck `json:"checks"`
			}{ok, checks}, func() { printChecks(a, checks) }))
		}),
	}
	command.Flags().BoolVar(&quick, "quick", false, "leave out the rules, the objects and the index")
	return command
}

func printChecks(a *app.App, checks []ledger.DoctorCheck) {
	var rows [][]string
	for _, check := range checks {
		if rows = append(rows, []string{string(check.Status), check.Name, check.Message}); check.Fix != "" {
			rows = append(rows, []string{"", "", "fix: " + check.Fix})
		}
	}
	a.Table(rows)
}
