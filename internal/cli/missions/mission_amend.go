package missions

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/runner/missionfile"
	"github.com/record/record/ledger"
)

func missionAmendCommand(a *app.App) *cobra.Command {
	var req ledger.AmendMissionRequest
	var file string
	var needs []string
	command := &cobra.Command{
		Use:   "amend MISSION [--budget AMOUNT] [--time 1h] [--need KIND=SUBJECT]... [-f FILE]",
		Short: "Add needs, budget or time to a mission",
		Long: `Add needs, budget or time to a mission that you started. The amendment is on the record, and the
report lists it. Nothing changes a mission's gate.

Leave the mission's own file as it is: record mission run resumes with what was added.`,
		Example: `  record mission amend survey --budget 20 --time 1h --reason "two attempts timed out"
  record mission amend survey --need square=thirteen`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.Missions, complete.MissionNames)),
	}
	flags := command.Flags()
	flags.Var(param.Text((*string)(&req.Budget)), "budget", "the `amount` to add to the ceiling")
	flags.Var(param.Duration(&req.Time), "time", "the time to add to the deadline, or to now if that has passed")
	flags.StringArrayVar(&needs, "need", nil, "a `need` to add, as KIND=SUBJECT; repeatable")
	flags.VarP(param.Text(&file), "file", "f", "a `file` that lists needs to add, as a mission file does")
	param.ReasonFlag(command, &req.Reason)
	command.MarkFlagsOneRequired("budget", "time", "need", "file")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		if req.Mission = args[0]; file != "" {
			if req.Needs, err = missionfile.LoadNeeds(ctx, file); err != nil {
				return err
			}
		}
		for _, need := range needs {
			kind, subject, ok := strings.Cut(need, "=")
			if !ok {
				return app.Usagef("give --need as KIND=SUBJECT, not %.80q", need)
			}
			req.Needs = append(req.Needs, ledger.MissionNeed{Kind: kind, Subject: subject})
		}
		m, err := l.AmendMission(ctx, req)
		return a.AnswerUnless(err, m, func() { printMission(a, m) })
	})
	return command
}

func amendmentText(added ledger.Amendment) string {
	var changes []string
	if added.Ceiling != "" {
		changes = append(changes, fmt.Sprint("ceiling ", added.Ceiling))
	}
	if !added.Deadline.IsZero() {
		changes = append(changes, "deadline "+app.Moment(added.Deadline))
	}
	if len(added.Needs) > 0 {
		changes = append(changes, "added "+app.Clip(app.Listed(added.Needs)))
	}
	if added.Reason != "" {
		changes = append(changes, added.Reason)
	}
	return app.Moment(added.Time) + ": " + strings.Join(changes, "; ")
}
