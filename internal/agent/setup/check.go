package setup

import (
	"context"
	"fmt"
	"time"

	"github.com/record/record/internal/agent/checkout"
	"github.com/record/record/internal/agent/hook"
	"github.com/record/record/internal/agent/mcpentry"
	"github.com/record/record/ledger"
)

// inUse is the ledger that commands use.
type inUse struct{ id, location, movedTo string }

// Check looks at the hooks and MCP entries of a worktree whose commands use a ledger.
func Check(ctx context.Context, here checkout.Checkout, l *ledger.Ledger) (checks []ledger.DoctorCheck) {
	identity, _ := l.Identity(ctx) // a ledger that cannot say has a fault of its own
	used := inUse{identity.ID, l.Location(), mcpentry.MovedTo(ctx, l)}
	p, err := readPlan(here)
	if err != nil {
		checks = append(checks, ledger.Warning.Says("hooks", err.Error(), ""))
	}
	checks = append(checks, p.check(ctx, here, used)...)
	if !here.InGit() || !p.perWorktree() {
		return checks
	}
	if at, err := hook.NewWorktree.Inspect(ctx, here); err == nil && at.Status != hook.Installed {
		checks = append(checks, ledger.Warning.Says("new worktrees", at.File+" does not set them up", "repeat record hook install or record mcp install"))
	}
	// A worktree that a tool made with git's hooks turned off would otherwise be noticed only from inside it.
	for _, other := range here.Worktrees()[1:] {
		for _, check := range p.checkAgents(ctx, other, used) {
			if check.Status == ledger.Faulty {
				checks = append(checks, ledger.Warning.Says(check.Name, "in the worktree "+other.Root+": "+check.Message, check.Fix))
			}
		}
	}
	return checks
}

func (p plan) check(ctx context.Context, c checkout.Checkout, used inUse) []ledger.DoctorCheck {
	checks := p.checkAgents(ctx, c, used)
	if git, _ := hook.Named("git"); c.InGit() {
		checks = append(checks, p.checkHook(ctx, c, git)...)
	}
	return checks
}

func (p plan) checkAgents(ctx context.Context, c checkout.Checkout, used inUse) (checks []ledger.DoctorCheck) {
	for _, r := range hook.Runtimes {
		if !r.IsGit() {
			checks = append(checks, p.checkHook(ctx, c, r)...)
		}
	}
	for _, r := range mcpentry.Runtimes {
		checks = append(checks, p.checkEntry(c, r, used)...)
	}
	return checks
}

const (
	gone       = "was installed, but is not in %s; git clean -x deletes such files"
	installFix = "record %s install %s, or to do without it: record %[1]s uninstall %[2]s"
	mendFix    = "mend that file: its runtime cannot read it either"
)

func (p plan) checkHook(ctx context.Context, c checkout.Checkout, r hook.Runtime) []ledger.DoctorCheck {
	check := ledger.DoctorCheck{Name: "hook " + r.Name, Status: ledger.Warning, Fix: "record hook install " + r.Name}
	_, planned := p.Hooks[r.Name]
	switch at, err := r.Inspect(ctx, c); {
	case err != nil && r.IsGit():
		return nil
	case err != nil:
		check.Message, check.Fix = err.Error(), mendFix
	case at.Status == hook.Fired:
		check.Status, check.Fix = ledger.Healthy, ""
		check.Message = "installed, and has fired in this worktree, last at " + at.Fired.UTC().Format(time.RFC3339)
	case at.Status == hook.Installed:
		check.Message, check.Fix = "installed in "+at.File+", but has never fired in this worktree", r.Trust
	case at.Status == hook.Broken:
		check.Status, check.Message = ledger.Faulty, "installed in "+at.File+", but "+at.Fault
	default:
		first, _ := checkout.At(c.Primary())
		there, _ := r.Inspect(ctx, first)
		switch {
		case planned && (!r.IsGit() || there.Command == ""):
			check.Status, check.Message, check.Fix = ledger.Faulty, fmt.Sprintf(gone, at.File), fmt.Sprintf(installFix, "hook", r.Name)
		case there.Command != "":
			check.Message = "installed in " + first.Root + ", but this worktree has its own " + at.File
		case !at.Fired.IsZero():
			check.Message, check.Fix = "has fired in this worktree, but is not in "+at.File, fmt.Sprintf(installFix, "hook", r.Name)
		default:
			return nil
		}
	}
	return []ledger.DoctorCheck{check}
}

func (p plan) checkEntry(c checkout.Checkout, r mcpentry.Runtime, used inUse) []ledger.DoctorCheck {
	check := ledger.DoctorCheck{Name: "mcp " + r.Name, Status: ledger.Faulty, Fix: "record mcp install " + r.Name}
	_, planned := p.MCP[r.Name]
	switch at, err := r.Inspect(c); {
	case at.Command == nil && !planned:
		return nil
	case err != nil:
		check.Message, check.Fix = err.Error(), mendFix
	case at.Command == nil:
		check.Message, check.Fix = fmt.Sprintf(gone, at.File), fmt.Sprintf(installFix, "mcp", r.Name)
	case at.Fault != "":
		check.Message = "installed in " + at.File + ", but " + at.Fault
	case at.Ledger == "":
		check.Status, check.Message = ledger.Warning, "the entry in "+at.File+" names no ledger, so it serves whichever it finds"
	case at.Ledger != used.id:
		check.Message = fmt.Sprintf("the entry in %s is for the ledger %s, and commands here use %s", at.File, at.Ledger, used.id)
	case at.IsElsewhere(used.location):
		check.Message = fmt.Sprintf("the entry in %s is for the ledger at %s, and commands here use the one at %s, as they do after a copy, a move or a renaming",
			at.File, at.Location, used.location)
	case used.movedTo != "":
		check.Message = fmt.Sprintf("the entry in %s is for the ledger at %s, which was moved to %s", at.File, used.location, used.movedTo)
		check.Fix = "point RECORD_LEDGER there, and then run " + check.Fix
	default:
		check.Status, check.Message, check.Fix = ledger.Healthy, "installed in "+at.File+", for this ledger", ""
	}
	return []ledger.DoctorCheck{check}
}
