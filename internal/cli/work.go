package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/runner/worker"
	"github.com/record/record/ledger"
)

func init() { register(groupMissions, workCommand) }

func workCommand(a *app) *cobra.Command {
	var once bool
	command := &cobra.Command{
		Use:   "work [--skill KIND]... [--every 30m | --once] [-j N] -- COMMAND...",
		Short: "Claim what fits, and run a command for each need",
		Long: `Wake, claim the needs that fit, and run COMMAND for each, as ACTOR/1 to ACTOR/N. Its stdout is the
result; any exit status but 0 is a failure. Ctrl-C stops the commands and gives their claims back.

No shell reads COMMAND, and nothing from the ledger is put into it. It gets:

  RECORD_NEED, RECORD_KIND, RECORD_SUBJECT   the need
  RECORD_TASK     a JSON file: the need, its inputs, earlier attempts and any handoff
  RECORD_INPUTS   a folder with its parents' files and the results that it waited for
  RECORD_REPORT   where it may write {"cost":…, "findings":[…], "needs":[…]}
  RECORD_TOKEN, RECORD_LEDGER, RECORD_ACTOR  so that it can run record spend and the like

If --once finds no work, the exit code is 3, or 4 when only a budget is in the way.`,
		Example: `  record work --skill count --once -- sh -c 'wc -l < "$RECORD_SUBJECT"'
  record work --every 5m -j 4 -- ./agent.sh`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeArgs(aPath),
	}
	config := a.workerFlags(command)
	config.Every = 30 * time.Minute
	flags := command.Flags()
	flags.SetInterspersed(false) // what follows the command's name is its own
	flags.Var(durationValue{&config.Every}, "every", "the time between wakes")
	flags.BoolVar(&once, "once", false, "work until nothing fits, and then exit")
	claimFlags(command, &config.Claim)
	command.MarkFlagsMutuallyExclusive("every", "once")
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		var outcomes []worker.Outcome
		config.Command = args
		config.Done = func(o worker.Outcome) {
			if a.json {
				outcomes = append(outcomes, o)
				return
			}
			a.printf("%s\n", outcomeText(o))
			_ = a.stdout.Flush() // finish reports a failure
		}
		if once {
			config.Every = 0
		} else if config.Check() == nil {
			config.Trouble = func(err error) { a.hint("%v; trying again at the next wake", err) }
			a.hint("waking now and every %s, until Ctrl-C", config.Every)
		}
		if err := worker.Run(ctx, l, *config); err != nil {
			return err
		}
		return a.answer(outcomes, func() {})
	})
	return command
}

// workerFlags adds the flags that work and mission run share.
func (a *app) workerFlags(command *cobra.Command) *worker.Config {
	config := &worker.Config{
		Jobs: 1, MaxTime: worker.DefaultMaxTime, Claim: ledger.ClaimRequest{Lease: worker.DefaultLease},
		Stderr: func(need, line string) { a.hint("%s | %s", need, line) },
	}
	flags := command.Flags()
	flags.VarP(countValue{&config.Jobs}, "jobs", "j", "how many commands run at once")
	flags.Var(durationValue{&config.Claim.Lease}, "lease", "how long a claim outlives a worker that is killed")
	flags.Var(durationValue{&config.MaxTime}, "max-time", "the cap on one command, which is then stopped and has failed")
	return config
}

func outcomeText(o worker.Outcome) string {
	text := o.Need + " " + o.Status
	if len(o.Artifacts) > 0 {
		text += " as " + listed(o.Artifacts)
	}
	if text += " by " + o.Actor + " (" + clip(o.Subject) + ")"; o.Reason != "" {
		text += ": " + o.Reason
	}
	return text
}
