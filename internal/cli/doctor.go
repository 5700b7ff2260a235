package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/record/record/ledger"
)

func init() { register(groupKeep, doctorCommand) }

// A doctorCheck looks at something that the ledger itself knows nothing of.
type doctorCheck func(context.Context, *app, *ledger.Ledger) []ledger.DoctorCheck

var doctorChecks []doctorCheck

// registerCheck adds to what record doctor looks at. Call it from init.
func registerCheck(check doctorCheck) { doctorChecks = append(doctorChecks, check) }

func doctorCommand(a *app) *cobra.Command {
	var quick bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Look for anything wrong, and name the fix",
		Long: `Audit the ledger and look at what it depends on: the lock, the disk, the index and the clock. Each
finding comes with its fix. Nothing is changed. The exit code is 1 for a fault, and 0 for a warning.`,
		Example: "  record doctor",
		Args:    cobra.NoArgs,
		RunE: a.withLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			checks, err := l.Doctor(ctx, ledger.DoctorOptions{Quick: quick})
			if err != nil {
				return err
			}
			for _, check := range doctorChecks {
				checks = append(checks, check(ctx, a, l)...)
			}
			ok := !slices.ContainsFunc(checks, func(c ledger.DoctorCheck) bool { return c.Status == ledger.Faulty })
			return verdictOf(ok, a.answer(struct {
				OK     bool                 `json:"ok"`
				Checks []ledger.DoctorCheck `json:"checks"`
			}{ok, checks}, func() { a.printChecks(checks) }))
		}),
	}
	command.Flags().BoolVar(&quick, "quick", false, "leave out the rules, the objects and the index")
	return command
}

func (a *app) printChecks(checks []ledger.DoctorCheck) {
	var rows [][]string
	for _, check := range checks {
		if rows = append(rows, []string{string(check.Status), check.Name, check.Message}); check.Fix != "" {
			rows = append(rows, []string{"", "", "fix: " + check.Fix})
		}
	}
	a.table(rows)
}
