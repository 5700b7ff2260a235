package keep

import (
	"context"

	"github.com/record/record/internal/agent/checkout"
	"github.com/record/record/internal/agent/hook"
	"github.com/record/record/internal/cli/app"
	"github.com/record/record/ledger"
)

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
