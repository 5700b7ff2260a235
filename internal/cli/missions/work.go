package missions

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/runner/worker"
	"github.com/record/record/ledger"
)

func Work(a *app.App) *cobra.Command {
	var once bool
	command := &cobra.Command{
		Use:   "work [--skill KIND]... [--every 30m | --once] [-j N] -- COMMAND...",
		Short: "Claim what fits, and run a command for each need",
		Long: `Claim each need that fits as soon as it is ready, and run COMMAND for it, as ACTOR/1 to ACTOR/N.
Its stdout is the result; any exit status but 0 is a failure. Ctrl-C stops the commands and gives
their claims back.

No shell reads COMMAND, and nothing from the ledger is put into it. It gets:

  RECORD_NEED, RECORD_KIND, RECORD_SUBJECT   the need
  RECORD_TASK     a JSON file: the need, its inputs, earlier attempts and any handoff
  RECORD_INPUT    the first file that was posted with the need
  RECORD_INPUTS   a folder with those files, its parents' files and the results that it waited for
  RECORD_MARKS    those of its inputs that are marked, as in a4=vetoed,disputed
  RECORD_REPORT   where it may write {"cost":…, "findings":[…], "needs":[…]}
  RECORD_TOKEN, RECORD_LEDGER, RECORD_ACTOR  so that it can run record spend and the like

If --once finds no work, the exit code is 3, or 4 when only a budget is in the way.`,
		Example: `  record work --skill count --once -- sh -c 'wc -l < "$RECORD_SUBJECT"'
  record work --every 5m -j 4 -- ./agent.sh`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Path),
	}
	config := workerFlags(a, command)
	config.Every = 30 * time.Minute
	flags := command.Flags()
	flags.SetInterspersed(false) // what follows the command's name is its own
	flags.Var(param.Duration(&config.Every), "every", "how often it takes up again the needs that COMMAND gave back")
	flags.BoolVar(&once, "once", false, "work until nothing fits, and then exit")
	flags.BoolVar(&config.Private, "private", false, "have a server keep what COMMAND prints or records to your own voice and admins")
	param.ClaimFlags(command, &config.Claim)
	command.MarkFlagsMutuallyExclusive("every", "once")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		var outcomes []worker.Outcome
		config.Command = args
		config.Done = func(o worker.Outcome) {
			if a.JSON {
				outcomes = append(outcomes, o)
				return
			}
			a.Printf("%s\n", outcomeText(o))
			_ = a.Stdout.Flush() // finish reports a failure
		}
		if once {
			config.Every = 0
		} else if config.Check() == nil {
			config.Trouble = func(err error) { a.Hint("%v; trying again shortly", err) }
			a.Hint("waiting for work, until Ctrl-C")
		}
		if err := worker.Run(ctx, l, *config); err != nil {
			return err
		}
		return a.Answer(outcomes, func() {})
	})
	return command
}

// workerFlags adds the flags that work and mission run share.
func workerFlags(a *app.App, command *cobra.Command) *worker.Config {
	config := &worker.Config{
		Jobs: 1, MaxTime: worker.DefaultMaxTime, Claim: ledger.ClaimRequest{Lease: worker.DefaultLease},
		Stderr: func(need, line string) { a.Hint("%s | %s", need, line) },
	}
	flags := command.Flags()
	flags.VarP(param.Count(&config.Jobs), "jobs", "j", "how many commands run at once")
	flags.Var(param.Duration(&config.Claim.Lease), "lease", "how long a claim outlives a worker that is killed")
	flags.Var(param.Duration(&config.MaxTime), "max-time", "the cap on one command, which is then stopped and has failed")
	return config
}

func outcomeText(o worker.Outcome) string {
	text := o.Need + " " + o.Status
	if len(o.Artifacts) > 0 {
		text += " as " + app.Listed(o.Artifacts)
	}
	if text += " by " + o.Actor + " (" + app.Clip(o.Subject) + ")"; o.Reason != "" {
		text += ": " + o.Reason
	}
	return text
}

func Spend(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "spend AMOUNT --token TOKEN",
		Short: "Draw on a claim's reservation",
		Long: `Draw on the part of a mission's budget that a claim reserved. Ask before you spend: past the
reservation or the deadline, the exit code is 4 and nothing is drawn.`,
		Example: `  record spend 2.5 --token "$TOKEN" && ./call-the-model`,
		Args:    cobra.ExactArgs(1),
	}
	token := param.TokenFlag(command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		k, err := l.Spend(ctx, ledger.SpendRequest{Token: token(), Amount: ledger.Amount(args[0])})
		return a.AnswerUnless(err, k, func() { a.Printf("%s has spent %s of %s\n", k.ID, k.Spent, k.Reserve) })
	})
	return command
}
