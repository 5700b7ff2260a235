package missions

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/runner/judge"
	"github.com/record/record/internal/runner/missionfile"
	"github.com/record/record/ledger"
)

func Gate(a *app.App) *cobra.Command {
	return app.Family("gate", "Test a mission's verifiers, and run them on its results", gateRunCommand(a), gateTestCommand(a))
}

func gateRunCommand(a *app.App) *cobra.Command {
	var jobs int
	command := &cobra.Command{
		Use:   "run FILE",
		Short: "Judge a mission's pending results",
		Long: `Judge the pending results of the mission that FILE started.

Commands run only from FILE, and must match what the mission recorded. Their verdicts count only
from the actor who started it. A crash, a time-out, and a program or pinned file that is missing or
changed are each a no. A command runs once for each file of a result, and once for its answer.`,
		Example:           "  record gate run survey.yaml",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Path),
	}
	command.Flags().VarP(param.Count(&jobs), "jobs", "j", "how many results are judged at once (default: one for each core)")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		f, err := missionfile.Load(ctx, args[0])
		if err != nil {
			return err
		}
		m, err := l.GetMission(ctx, f.Request.Name)
		if ledger.Code(err) == "not-found" {
			return fmt.Errorf("%w; start it with: record mission start %s", err, f.Path)
		}
		if err != nil {
			return err
		}
		gate, err := judge.New(l, f, m)
		if err != nil {
			return err
		}
		var judged []ledger.GatedResult
		unjudged := gate.Sweep(ctx, cmp.Or(jobs, runtime.NumCPU()), func(r ledger.GatedResult) { judged = append(judged, r) })
		if unjudged != nil && (a.JSON || len(judged) == 0) {
			return unjudged
		}
		slices.SortFunc(judged, func(x, y ledger.GatedResult) int {
			return cmp.Or(cmp.Compare(len(x.ID), len(y.ID)), cmp.Compare(x.ID, y.ID))
		})
		return cmp.Or(a.Answer(judged, func() {
			for _, r := range judged {
				a.Printf("%s\n", judgedText(r))
			}
			if len(judged) == 0 {
				a.Hint("no result of %s is due; see: record mission report %[1]s", m.ID)
			}
		}), unjudged)
	})
	return command
}

func judgedText(r ledger.GatedResult) string {
	text := fmt.Sprintf("%s %s for %s (%s)", r.ID, r.Status, r.Need, app.Clip(r.Subject))
	if len(r.Awaits) > 0 {
		return text + ": awaits " + app.Listed(r.Awaits)
	}
	if r.Reason != "" {
		return text + ": " + r.Reason
	}
	return text
}

func gateTestCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:   "test FILE",
		Short: "Show that each verifier can say yes and no",
		Long: `Feed each verifier of a mission file its known-good and known-bad samples. The exit code is 1 if one
gets a sample wrong, as one that is stuck at pass or at fail does. It needs no ledger.`,
		Example:           "  record gate test survey.yaml",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Path),
		RunE: func(command *cobra.Command, args []string) error {
			f, err := missionfile.Load(app.UntilSignal(), args[0])
			if err != nil {
				return err
			}
			trials, err := judge.Test(command.Context(), f)
			if err != nil {
				return err
			}
			return printTrials(a, trials)
		},
	}
}

func allSound(trials []judge.Trial) bool {
	return !slices.ContainsFunc(trials, func(t judge.Trial) bool { return !t.OK() })
}

// printTrials returns errFaults if a verifier failed its test.
func printTrials(a *app.App, trials []judge.Trial) error {
	ok := allSound(trials)
	err := a.Answer(struct {
		OK        bool          `json:"ok"`
		Verifiers []judge.Trial `json:"verifiers"`
	}{ok, trials}, func() {
		rows := [][]string{{"VERIFIER", "STATUS", "SAMPLES"}}
		for _, t := range trials {
			samples := fmt.Sprintf("%d good, %d bad", t.Good, t.Bad)
			if t.Status == judge.Untested {
				samples = "none: an actor answers with confirm or dispute"
			}
			rows = append(rows, []string{t.Verifier, t.Status, samples})
		}
		a.Table(rows)
		for _, t := range trials {
			for _, fault := range t.Faults {
				a.Printf("fault: %s: %s\n", t.Verifier, fault)
			}
		}
	})
	return app.VerdictOf(ok, err)
}
