package missions

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/cli/taskpage"
	"github.com/record/record/ledger"
)

type missionReport struct {
	ledger.MissionReport
	OK    bool          `json:"ok"` // every need merged, and the chain verifies
	Chain ledger.Report `json:"chain"`
}

func missionReportCommand(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "report MISSION",
		Short: "Say what merged, what was rejected or vetoed, and what it cost",
		Long: `Report on a mission, by id or name: what is merged, rejected, vetoed and unfinished, what checked
each result, the spend, each verifier's pass rate, and whether the chain verifies. The exit code is
1 if it does not.`,
		Example:           "  record mission report m16\n  record mission report survey --format markdown > report.md",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.Missions, complete.MissionNames)),
	}
	format := param.FormatFlag(a, command, "markdown")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		chosen, err := format()
		if err != nil {
			return err
		}
		report, err := reportOn(ctx, l, args[0])
		if err != nil {
			return err
		}
		return app.VerdictOf(report.Chain.OK, printMissionReport(a, report, chosen))
	})
	return command
}

func printMissionReport(a *app.App, r missionReport, format string) error {
	if format == "markdown" {
		return a.Answer(r, func() { printReportMarkdown(a, r) })
	}
	return a.Answer(r, func() { printReportText(a, r) })
}

func reportOn(ctx context.Context, l *ledger.Ledger, mission string) (r missionReport, err error) {
	if r.MissionReport, err = l.ReportMission(ctx, mission); err != nil {
		return r, err
	}
	r.Chain, err = l.Verify(ctx, ledger.VerifyOptions{})
	r.OK = r.Chain.OK && len(r.Merged) == r.Counts.Needs
	return r, err
}

func (r missionReport) summary() []string {
	chain := fmt.Sprintf("ok: %s, head %s", app.Counted(r.Chain.Events, "event"), r.Chain.Head)
	if !r.Chain.OK {
		chain = fmt.Sprintf("DOES NOT VERIFY, with %s; see: record verify", app.Counted(len(r.Chain.Faults), "fault"))
	}
	return append(missionFields(r.Mission), "chain", chain)
}

// A reportPart is a table under a title. Its first row is the heading.
type reportPart struct {
	title    string
	optional bool // left out when it has no rows
	rows     [][]string
}

func (r missionReport) parts() []reportPart {
	merged := [][]string{{"Need", "Subject", "Result", "By", "Cost", "Checked by"}}
	findings := [][]string{{"Result", "Finding", "Evidence"}}
	for _, result := range r.Merged {
		var checks []string
		for _, v := range result.Verdicts {
			if checks = append(checks, v.Verifier); !v.Pass {
				checks[len(checks)-1] += " (said no)"
			}
		}
		merged = append(merged, []string{result.Need, result.Subject, app.Listed(result.Files), result.Actor, string(result.Cost), app.Listed(checks)})
		for _, f := range result.Findings {
			findings = append(findings, []string{result.ID, f.Text, f.Evidence})
		}
	}
	rejected := [][]string{{"Need", "Subject", "Result", "By", "Reasons"}}
	for _, result := range r.Rejected {
		rejected = append(rejected, []string{result.Need, result.Subject, app.Listed(result.Files), result.Actor, result.Reason})
	}
	shortfalls := func(needs []ledger.Shortfall) [][]string {
		rows := [][]string{{"Need", "Subject", "Status", "Reason"}}
		for _, n := range needs {
			rows = append(rows, []string{n.Need, n.Subject, n.Status, n.Reason})
		}
		return rows
	}
	overruns := [][]string{{"Claim", "Need", "By", "Reserved", "Claimed", "Charged"}}
	for _, k := range r.Overruns {
		overruns = append(overruns, []string{k.ID, k.Need, k.Actor, string(k.Reserve), string(k.Cost), string(k.Charged)})
	}
	rates := [][]string{{"Verifier", "Passed", "Rate"}}
	for _, p := range r.PassRates {
		rate := fmt.Sprintf("%.0f%%", 100*p.Rate)
		if p.Judged == 0 {
			rate = ""
		}
		rates = append(rates, []string{p.Verifier, fmt.Sprintf("%d of %d", p.Passed, p.Judged), rate})
	}
	return slices.DeleteFunc([]reportPart{
		{"Merged", false, merged}, {"Findings of merged results", true, findings}, {"Rejected", false, rejected},
		{"Vetoed", false, shortfalls(r.Vetoed)}, {"Unfinished", false, shortfalls(r.Unfinished)},
		{"Overruns", true, overruns}, {"Verifiers", false, rates},
	}, func(p reportPart) bool { return p.optional && len(p.rows) == 1 })
}

func printReportText(a *app.App, r missionReport) {
	a.Fields(r.summary()...)
	for _, part := range r.parts() {
		a.Printf("\n%s: %d\n", strings.ToLower(part.title), len(part.rows)-1)
		if len(part.rows) == 1 {
			continue
		}
		for i, row := range part.rows {
			for j := range row {
				if i == 0 {
					row[j] = strings.ToUpper(row[j])
				} else if j < len(row)-1 {
					row[j] = app.Clip(row[j])
				}
			}
			row[0] = "  " + row[0]
		}
		a.Table(part.rows)
	}
}

func printReportMarkdown(a *app.App, r missionReport) {
	a.Printf("# Mission %s\n\n", taskpage.Text(r.Name))
	for pair := range slices.Chunk(r.summary(), 2) {
		a.Printf("- **%s:** %s\n", pair[0], taskpage.Text(pair[1]))
	}
	for _, part := range r.parts() {
		a.Printf("\n## %s (%d)\n", part.title, len(part.rows)-1)
		for i, row := range part.rows {
			for j := range row {
				row[j] = taskpage.Text(row[j])
			}
			if i > 0 {
				a.Printf("| %s |\n", strings.Join(row, " | "))
			} else if len(part.rows) > 1 {
				a.Printf("\n| %s |\n%s|\n", strings.Join(row, " | "), strings.Repeat("|---", len(row)))
			}
		}
	}
}
