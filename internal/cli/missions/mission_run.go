package missions

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/runner/missionrun"
	"github.com/record/record/internal/runner/worker"
	"github.com/record/record/ledger"
)

func missionRunCommand(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "run FILE [-j N] -- COMMAND...",
		Short: "Start or resume a mission, and run its workers and its gate",
		Long: `Start the mission in FILE, or resume it. Run COMMAND for each need as record work does, judge the
results, and print the report. If it is killed and run again, it repeats no accepted work.

The exit code is 0 only if every need merged. It is 4 if the budget or the deadline ended the
mission, and otherwise 1.`,
		Example:           "  record mission run survey.yaml -j 8 -- ./agent.sh",
		ValidArgsFunction: complete.Args(a, complete.Path),
		Args: func(command *cobra.Command, args []string) error {
			if dash := command.ArgsLenAtDash(); len(args) < 2 || dash == 0 || dash > 1 {
				return app.Usagef("give the mission's file, then --, then the command")
			}
			return nil
		},
	}
	workers := workerFlags(a, command)
	format := param.FormatFlag(a, command, "markdown")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		workers.Command = args[1:]
		if err := workers.Check(); err != nil {
			return err
		}
		chosen, err := format()
		if err != nil {
			return err
		}
		f, m, err := startMission(ctx, a, l, args[0], true)
		if err != nil {
			return err
		}
		a.Hint("%s %s: %s", m.ID, m.Name, progressText(m.Counts))
		if m.Counts.Claimed > 0 {
			a.Hint("if a run that was killed holds those claims, their needs reopen when the leases lapse")
		}
		if err := missionrun.Run(ctx, l, f, m, watchMission(a, *workers)); err != nil {
			return err
		}
		report, err := reportOn(context.WithoutCancel(ctx), l, m.ID)
		if err == nil {
			err = printMissionReport(a, report, chosen)
		}
		switch {
		case err != nil || report.OK:
			return err
		case report.Status == "over-budget" || report.Status == "expired":
			return app.ExitCode(app.ExitCodes[ledger.Refused])
		}
		return app.ErrFaults
	})
	return command
}

// watchMission shows a run on stderr: a line for each verdict and failure, and a bar.
func watchMission(a *app.App, workers worker.Config) missionrun.Config {
	workers.Done = func(o worker.Outcome) {
		if o.Status != "pending" {
			a.Hint("%s", outcomeText(o))
		}
	}
	return missionrun.Config{
		Workers: workers,
		Judged:  func(r ledger.GatedResult) { a.Hint("%s", judgedText(r)) },
		Progress: func(m ledger.Mission) {
			task := fmt.Sprintf("%d/%d done, %d at work, %s of %s spent", m.Counts.Fulfilled, m.Counts.Needs, m.Counts.Claimed, m.Budget.Spent, m.Budget.Ceiling)
			a.Progress.Update(task, int64(m.Counts.Fulfilled), int64(m.Counts.Needs))
		},
	}
}
