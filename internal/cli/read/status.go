// Package read has the commands that read the ledger.
package read

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/agents"
	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/describe"
	"github.com/record/record/internal/cli/missions"
	"github.com/record/record/internal/text/termtext"
	"github.com/record/record/ledger"
)

// statusLines is what the panels may take of a screen of 40 lines.
const statusLines = 36

func Status(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Review the ledger on one screen",
		Long: `Show the questions that wait for a person, who holds what, overlaps, late and vetoed work, and
spend. Those questions then count as read, unless --json or --ledger is given.`,
		Example: "  record status",
		Args:    cobra.NoArgs,
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			s, err := l.Status(ctx)
			return a.AnswerUnless(err, s, func() {
				a.Fields("ledger", l.Location(), "head", fmt.Sprintf("%s (%s)", s.Head, app.Counted(s.Events, "event")),
					"needs", tally(s.Needs), "artifacts", tally(s.Artifacts))
				panels := statusPanels(s)
				printPanels(a, panels)
				// A ledger that is named may be a copy, which an event would set apart from its source.
				if a.Location == "" && a.Stdout.Flush() == nil {
					agents.MarkRead(ctx, a, l, slices.DeleteFunc(s.Questions[:panels[0].shown], func(m ledger.Message) bool { return m.Kind != "question" }))
				}
			})
		}),
	}
}

// A panel is one of the lists of record status.
type panel struct {
	title, rest string // rest is the command that shows all
	rows        [][]string
	cut         bool
	shown       int
}

func newPanel[T any](s ledger.Status, name, title, rest string, items []T, row func(T) []string) *panel {
	p := &panel{title: title, rest: rest, cut: slices.Contains(s.Cut, name)}
	for _, item := range items {
		cells := row(item)
		for i := range cells {
			cells[i] = termtext.Clip(cells[i], 48)
		}
		p.rows = append(p.rows, cells)
	}
	return p
}

func statusPanels(s ledger.Status) []*panel {
	needRow := func(n ledger.Need) []string { return []string{n.ID, describe.NeedStanding(n), n.Kind, n.Subject} }
	return []*panel{
		newPanel(s, "questions", "waiting for you", "inbox --human", s.Questions, func(m ledger.Message) []string {
			if m.Default == "" {
				return []string{m.ID, m.From, m.Text}
			}
			return []string{m.ID, m.From, m.Text, "by " + app.Moment(m.Deadline) + ", else: " + m.Default}
		}),
		leasesAhead(s),
		newPanel(s, "claims", "claimed", "need list --status claimed", s.Claims, func(k ledger.Claim) []string {
			return []string{k.Need, k.ID, k.Actor, "until " + app.Moment(k.Expires)}
		}),
		newPanel(s, "scopes", "scopes", "scope list", s.Scopes, func(one ledger.Scope) []string {
			return []string{one.ID, one.Actor, agents.ScopePaths(one), one.What}
		}),
		newPanel(s, "overlaps", "overlaps", "scope list", s.Overlaps, func(later ledger.Scope) []string {
			var others []string
			for _, o := range later.Overlaps {
				others = append(others, o.Scope+" of "+o.Actor)
			}
			return []string{later.ID + " of " + later.Actor, "with " + app.Listed(others), "in " + agents.OverlapFiles(later.Overlaps[0])}
		}),
		newPanel(s, "agreements", "agreements", "agree list", s.Agreements, func(g ledger.Agreement) []string {
			return []string{g.ID, agreementStanding(g), app.Listed(g.Parties), g.Text}
		}),
		newPanel(s, "overdue", "leases that ran out", "need list", s.Overdue, func(k ledger.Claim) []string {
			return []string{k.Need, k.ID, k.Actor, "at " + app.Moment(k.Expires)}
		}),
		newPanel(s, "late", "late work", "lineage --status lease-lost", s.Late, func(f ledger.Artifact) []string {
			return []string{f.ID, "for " + f.Need, f.Actor, f.Name}
		}),
		newPanel(s, "vetoed", "vetoed", "status --json", s.Vetoed, func(r ledger.Remark) []string {
			return []string{r.Artifact, "for " + r.Need, "by " + r.Actor, r.Reason}
		}),
		newPanel(s, "missions", "spend", "mission list", s.Missions, func(m ledger.Mission) []string {
			return []string{m.ID, m.Name, m.Status, missions.SpendText(m.Budget), fmt.Sprintf("%d of %d fulfilled", m.Counts.Fulfilled, m.Counts.Needs)}
		}),
		newPanel(s, "open", "next by pressure", "need list", s.Open, needRow),
		newPanel(s, "parked", "parked", "need list --status parked", s.Parked, needRow),
	}
}

// leasesAhead clips no cell, since each row ends in a command to copy.
func leasesAhead(s ledger.Status) *panel {
	p := &panel{title: "leases from a clock that was ahead", rest: "doctor", cut: slices.Contains(s.Cut, "ahead")}
	for _, lease := range s.Ahead {
		p.rows = append(p.rows, []string{lease.ID, "until " + app.Moment(lease.Expires), "fix: " + lease.Fix})
	}
	return p
}

func agreementStanding(g ledger.Agreement) string {
	if len(g.Awaiting) > 0 {
		return fmt.Sprintf("version %d awaits %s", g.Version, app.Listed(g.Awaiting))
	}
	p := cmp.Or(g.InForce, &g.AgreementVersion)
	left := slices.DeleteFunc(slices.Clone(p.Commitments), func(m ledger.Commitment) bool { return m.Status == "delivered" })
	return fmt.Sprintf("%s, %d of %d undelivered", p.Status, len(left), len(p.Commitments))
}

// printPanels deals the screen's lines out in turns, so that a long list cannot push another off it.
func printPanels(a *app.App, panels []*panel) {
	left := statusLines
	for row := 0; left > 0 && row < statusLines; row++ {
		for _, p := range panels {
			if row >= len(p.rows) || left == 0 {
				continue
			}
			if p.shown, left = row+1, left-1; row == 0 {
				left -= 2
			}
		}
	}
	for _, p := range panels {
		if p.cut || p.shown < len(p.rows) {
			p.title += " (more: record " + p.rest + ")"
		}
		app.Section(a, p.title, p.rows[:p.shown], func(row []string) []string { return row })
	}
}

func tally(counts map[string]int) string {
	var parts []string
	for _, status := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
	}
	return cmp.Or(app.Listed(parts), "none")
}
