// Package describe words the things that commands of several groups print.
package describe

import (
	"github.com/record/record/internal/cli/app"
	"github.com/record/record/ledger"
)

func Attempts(a *app.App, title string, claims []ledger.Claim) {
	app.Section(a, title, claims, func(k ledger.Claim) []string {
		return []string{k.ID, k.Actor, k.Status, app.Clip(app.Listed(k.Artifacts)), k.Reason}
	})
}

func Handoff(a *app.App, h *ledger.Handoff) {
	if h != nil {
		a.Printf("\nhandoff:\n")
		a.Fields("  objective", h.Objective, "  verified", h.Verified, "  unresolved", h.Unresolved, "  next", h.Next)
	}
}

// NeedStanding is a need's status, and what keeps an open one from being claimed.
func NeedStanding(n ledger.Need) string {
	switch {
	case n.Status != "open":
		return n.Status
	case len(n.WaitingOn) > 0:
		return app.Clip("open, waits for " + app.Listed(n.WaitingOn))
	case !n.Start.IsZero() && n.NotBefore.Equal(n.Start):
		return "open, starts " + app.Moment(n.Start)
	}
	standing := n.Status
	if !n.NotBefore.IsZero() {
		standing += ", retries " + app.Moment(n.NotBefore)
	}
	if n.Owner != "" {
		standing += ", for " + app.Clip(n.Owner)
	} else if n.Mission != "" {
		standing += ", in " + n.Mission
	}
	if n.Failures > 0 {
		standing += ", " + app.Counted(n.Failures, "failure")
	}
	return standing
}

// ClaimBudget gives the names and values of a claim's part in a mission, for fields.
func ClaimBudget(k ledger.Claim) []string {
	return []string{
		"mission", k.Mission, "deadline", app.Moment(k.Deadline), "reserve", string(k.Reserve), "spent", string(k.Spent),
		"cost", string(k.Cost), "charged", string(k.Charged), "overrun", string(k.Overrun),
	}
}

func ArtifactStanding(f ledger.Artifact) string {
	standing := append([]string{f.Status}, f.Marks()...)
	if f.InputsChanged {
		standing = append(standing, "inputs changed while it was made")
	}
	return app.Listed(standing)
}

// Rivalry says how a new result differs from a rival.
func Rivalry(a *app.App, f ledger.Artifact) {
	if f.Differs != "" {
		a.Printf("%s is a rival: %s\n", f.ID, f.Differs)
	}
}

// WarnOfMarks goes with whatever hands out a result.
func WarnOfMarks(a *app.App, what string, marks []string) {
	if len(marks) > 0 {
		a.Hint("warning: %s is %s", what, app.Listed(marks))
	}
}
