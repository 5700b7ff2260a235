package keep

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/agent/checkout"
	"github.com/record/record/internal/agent/hook"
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
			checks = append(checks, checkHooks(ctx)...)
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

func checkHooks(ctx context.Context) (checks []ledger.DoctorCheck) {
	here, err := checkout.At(".")
	if err != nil {
		return nil
	}
	first, _ := checkout.At(here.Primary())
	for _, r := range hook.Runtimes {
		check := ledger.DoctorCheck{Name: "hook " + r.Name, Status: ledger.Warning, Fix: "record hook install " + r.Name}
		switch at, err := r.Inspect(ctx, here); {
		case err != nil && r.IsGit():
			continue
		case err != nil:
			check.Message, check.Fix = err.Error(), "mend that file: its runtime cannot read it either"
		case at.Status == hook.Fired:
			check.Status, check.Message, check.Fix = ledger.Healthy, "installed, and has fired in this worktree, last at "+app.Moment(at.Fired), ""
		case at.Status == hook.Installed:
			check.Message, check.Fix = "installed in "+at.File+", but has never fired in this worktree", r.Trust
		case at.Status == hook.Broken:
			check.Status, check.Message = ledger.Faulty, "installed in "+at.File+", but "+at.Fault
		default:
			if there, _ := r.Inspect(ctx, first); there.Command == "" {
				continue
			}
			check.Message = "installed in " + first.Root + ", but this worktree has its own " + at.File
		}
		checks = append(checks, check)
	}
	return checks
}
