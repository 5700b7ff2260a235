package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/runner/capture"
	"github.com/record/record/ledger"
)

func init() { register(groupAudit, runCommand) }

func runCommand(a *app) *cobra.Command {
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
		ValidArgsFunction: a.completeArgs(aPath),
	}
	need, token := needFlag(command, "the claimed `need`"), tokenFlag(command)
	flags := command.Flags()
	lists := pathLists{command: command}
	flags.Var(lists.flag(&req.In), "in", "a file, folder or glob that the command reads; more may follow")
	flags.Var(lists.flag(&req.Out), "out", "a file, folder or glob that it writes; more may follow")
	flags.Var(textValue{&req.Subject}, "for", "the `subject`: what the outputs are for (default: their names)")
	alsoSpelled(command, "for", "subject")
	flags.Var(durationValue{&req.Lease}, "lease", "the new claim's lease, which is renewed while the command runs (default 15m)")
	typeFlag(command, &req.Type)
	costFlag(command, &req.Cost)
	flags.BoolVar(&req.Partial, "partial", false, "with --need, keep the claim: more steps are to come")
	flags.BoolVar(&req.UnchangedOK, "unchanged-ok", false, "also record outputs that the command left as they were")
	for _, other := range []string{"need", "token", "partial"} {
		command.MarkFlagsMutuallyExclusive("for", other)
	}
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		if req.Args, err = lists.distribute(args); err != nil {
			return err
		}
		if req.Subject == "" {
			req.Need, req.Token = need(), token()
		}
		switch {
		case a.requestID != "":
			return usagef("run takes no --request-id, since a retry would run the command again")
		case (req.Need == "") != (req.Token == "") || req.Need == "" && flags.Changed("need"):
			return usagef("--need and --token go together, also as RECORD_NEED and RECORD_TOKEN; to run under a new need, give --for")
		case req.Need == "" && req.Partial:
			return usagef("--partial keeps a claim, so it needs --need and --token")
		case req.Need != "" && req.Lease != 0:
			return usagef("--lease is for a new claim, and one given by --token keeps its own")
		}
		if a.json {
			req.Stdout = os.Stderr
		}
		req.Warn = func(format string, args ...any) { a.hint("record: "+format, args...) }
		result, err := capture.Run(ctx, l, req)
		if len(result.Artifacts) == 0 {
			return err
		}
		a.warnOfConversions(ctx, result.Outputs)
		return a.printRun(result, err)
	})
	return command
}

// printRun writes its text to stderr, since stdout is the command's.
func (a *app) printRun(r capture.Result, refusal error) error {
	const shown = 10
	value := struct {
		capture.Result
		withError
	}{r, errorMember(refusal)}
	err := a.answer(value, func() {
		for _, f := range r.Artifacts[:min(len(r.Artifacts), shown)] {
			a.hint("record: %s %s for %s: %s", f.ID, f.Status, f.Need, cmp.Or(r.Failure, f.Name))
		}
		if more := len(r.Artifacts) - shown; more > 0 {
			a.hint("record: and %s; see: record show %s", counted(more, "more output"), r.Need)
		}
	})
	if err = cmp.Or(err, refusal); err == nil && r.Failure != "" {
		return cmp.Or(exitCode(r.ExitCode), errFaults)
	}
	return err
}
