package audit

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/runner/capture"
	"github.com/record/record/ledger"
)

func Run(a *app.App) *cobra.Command {
	req := capture.Request{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	command := &cobra.Command{
		Use:   "run [--for SUBJECT | --need NEED --token TOKEN] --in FILE... --out FILE... -- COMMAND...",
		Short: "Run a command, and record its inputs and outputs as lineage",
		Long: `Run a command and record what it made from what. Inputs are linked to the artifacts that have their
bytes, or recorded as sources. Outputs are accepted together, with the command, the git commit and
the exit status. A command that fails leaves a failed artifact with the end of its stderr.

--in and --out take files, folders and globs. The exit code of a command that fails is passed on.`,
		Example: `  record run --in raw.csv --out clean.csv -- sort -o clean.csv raw.csv
  record run --for "the figures" --in raw.csv plot.sh --out 'figures/*.svg' -- ./plot.sh`,
		ValidArgsFunction: complete.Args(a, complete.Path),
	}
	need, token := param.NeedFlag(command, "the claimed `need`"), param.TokenFlag(command)
	flags := command.Flags()
	lists := pathLists{command: command}
	flags.Var(lists.flag(&req.In), "in", "a file, folder or glob that the command reads; more may follow")
	flags.Var(lists.flag(&req.Out), "out", "a file, folder or glob that it writes; more may follow")
	flags.Var(param.Text(&req.Subject), "for", "the `subject`: what the outputs are for (default: their names)")
	param.AlsoSpelled(command, "for", "subject")
	flags.Var(param.Duration(&req.Lease), "lease", "the new claim's lease, which is renewed while the command runs (default 15m)")
	param.TypeFlag(command, &req.Type)
	param.CostFlag(command, &req.Cost)
	flags.BoolVar(&req.Partial, "partial", false, "with --need, keep the claim: more steps are to come")
	flags.BoolVar(&req.UnchangedOK, "unchanged-ok", false, "also record outputs that the command left as they were")
	for _, other := range []string{"need", "token", "partial"} {
		command.MarkFlagsMutuallyExclusive("for", other)
	}
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		if req.Args, err = lists.distribute(args); err != nil {
			return err
		}
		if req.Subject == "" {
			req.Need, req.Token = need(), token()
		}
		switch {
		case a.RequestID != "":
			return app.Usagef("run takes no --request-id, since a retry would run the command again")
		case (req.Need == "") != (req.Token == "") || req.Need == "" && flags.Changed("need"):
			return app.Usagef("--need and --token go together, also as RECORD_NEED and RECORD_TOKEN; to run under a new need, give --for")
		case req.Need == "" && req.Partial:
			return app.Usagef("--partial keeps a claim, so it needs --need and --token")
		case req.Need != "" && req.Lease != 0:
			return app.Usagef("--lease is for a new claim, and one given by --token keeps its own")
		}
		if a.JSON {
			req.Stdout = os.Stderr
		}
		req.Warn = func(format string, args ...any) { a.Hint("record: "+format, args...) }
		result, err := capture.Run(ctx, l, req)
		if len(result.Artifacts) == 0 {
			return err
		}
		WarnOfConversions(ctx, a, result.Outputs)
		return printRun(a, result, err)
	})
	return command
}

// printRun writes its text to stderr, since stdout is the command's.
func printRun(a *app.App, r capture.Result, refusal error) error {
	const shown = 10
	value := struct {
		capture.Result
		app.WithError
	}{r, app.ErrorMember(refusal)}
	err := a.Answer(value, func() {
		for _, f := range r.Artifacts[:min(len(r.Artifacts), shown)] {
			a.Hint("record: %s %s for %s: %s", f.ID, f.Status, f.Need, cmp.Or(r.Failure, f.Name))
		}
		if more := len(r.Artifacts) - shown; more > 0 {
			a.Hint("record: and %s; see: record show %s", app.Counted(more, "more output"), r.Need)
		}
	})
	if err = cmp.Or(err, refusal); err == nil && r.Failure != "" {
		return cmp.Or(app.ExitCode(r.ExitCode), app.ErrFaults)
	}
	return err
}
