// Package missions has the commands for workers, gates and missions.
package missions

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/runner/judge"
	"github.com/record/record/internal/runner/missionfile"
	"github.com/record/record/ledger"
)

func Mission(a *app.App) *cobra.Command {
	return app.Family("mission", "Run needs under a verifier gate, a budget and a deadline",
		missionStartCommand(a), missionRunCommand(a), missionAmendCommand(a), missionReportCommand(a), missionListCommand(a))
}

func missionStartCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:   "start FILE",
		Short: "Test a mission's gate, and post its needs",
		Long: `Test the gate of a mission file, in YAML or JSON, and post the mission with its needs.

  name: survey
  budget: {ceiling: 50, reserve: 10, unit: tokens}
  deadline: 30m
  attempts: 3          # for each need; the default
  quorum: 2            # of the verifiers that are not built in; default: all of them
  verifiers:           # default: the three built-ins
    - builtin: output
    - builtin: evidence
    - builtin: cost
    - {name: tests, command: [./check.sh], good: [samples/good.json], bad: [samples/bad.json]}
    - {name: skeptic, actor: reviewer}
  needs:
    - {kind: count, subject: cmd}

If a verifier fails its test, nothing is posted and the exit code is 1.`,
		Example:           "  record mission start survey.yaml",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Path),
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			_, m, err := startMission(ctx, a, l, args[0], false)
			return a.AnswerUnless(err, m, func() {
				printMission(a, m)
				a.Advise("to work on it: record mission run %s -j 4 -- COMMAND", args[0])
			})
		}),
	}
}

// startMission is the one way from a file to a mission, so that none starts with its gate untested.
func startMission(ctx context.Context, a *app.App, l *ledger.Ledger, path string, resume bool) (*missionfile.File, ledger.Mission, error) {
	f, err := missionfile.Load(ctx, path)
	if err != nil {
		return nil, ledger.Mission{}, err
	}
	trials, err := judge.Test(ctx, f)
	if err != nil {
		return nil, ledger.Mission{}, err
	}
	if !allSound(trials) {
		err = printTrials(a, trials)
		a.Advise("the gate of %s failed its test, so no work was started", path)
		return nil, ledger.Mission{}, err
	}
	f.Request.Resume = resume
	m, err := l.StartMission(ctx, f.Request)
	if err != nil {
		return nil, m, fmt.Errorf("%s: %w", path, err)
	}
	return f, m, nil
}

func ShowMission(ctx context.Context, a *app.App, l *ledger.Ledger, id string) error {
	m, err := l.GetMission(ctx, id)
	return a.AnswerUnless(err, m, func() { printMission(a, m) })
}

func printMission(a *app.App, m ledger.Mission) { a.Fields(missionFields(m)...) }

func missionFields(m ledger.Mission) []string {
	var builtins, voters []string
	for _, v := range m.Verifiers {
		switch {
		case v.Builtin != "":
			builtins = append(builtins, v.Builtin)
		case v.Actor != "":
			voters = append(voters, v.Name+" (the actor "+v.Actor+")")
		default:
			voters = append(voters, v.Name+" (a command)")
		}
	}
	gate := app.Listed(builtins)
	if len(voters) > 0 {
		gate = strings.TrimPrefix(fmt.Sprintf("%s, and %d of: %s", gate, m.Quorum, app.Listed(voters)), ", and ")
	}
	b := m.Budget
	budget := fmt.Sprintf("%s spent, %s reserved, %s available; a claim reserves %s", SpendText(b), b.Reserved, b.Available, b.Reserve)
	if b.Overrun != "0" {
		budget += fmt.Sprintf("; claimed overrun %s", b.Overrun)
	}
	fields := []string{
		"mission", m.ID, "name", m.Name, "status", m.Status, "started", app.Moment(m.Started) + " by " + m.Actor, "deadline", app.Moment(m.Deadline),
		"gate", gate, "budget", budget, "needs", progressText(m.Counts),
	}
	for _, added := range m.Amendments {
		fields = append(fields, "amended", amendmentText(added))
	}
	return fields
}

func SpendText(b ledger.Balance) string {
	return strings.TrimSpace(fmt.Sprintf("%s of %s %s", b.Spent, b.Ceiling, b.Unit))
}

func progressText(p ledger.MissionCounts) string {
	return fmt.Sprintf("%d of %d fulfilled, %d claimed, %d pending; %s rejected", p.Fulfilled, p.Needs, p.Claimed, p.Pending, app.Counted(p.Rejected, "result"))
}

func missionListCommand(a *app.App) *cobra.Command {
	var req ledger.ListMissionsRequest
	command := &cobra.Command{
		Use:     "list",
		Short:   "List missions with their spend",
		Example: "  record mission list --running",
		Args:    cobra.NoArgs,
	}
	command.Flags().BoolVar(&req.Running, "running", false, "only those with work left and time for it")
	limit := param.LimitFlag(a, command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		req.Limit = limit()
		missions, err := l.ListMissions(ctx, req)
		if err != nil {
			return err
		}
		heading := []string{"ID", "NAME", "STATUS", "FULFILLED", "SPENT", "RESERVED", "DEADLINE"}
		return app.AnswerTable(a, missions, "no missions to list", heading, func(m ledger.Mission) []string {
			return []string{
				m.ID, app.Clip(m.Name), m.Status, fmt.Sprintf("%d of %d", m.Counts.Fulfilled, m.Counts.Needs),
				SpendText(m.Budget), string(m.Budget.Reserved), app.Moment(m.Deadline),
			}
		})
	})
	return command
}
