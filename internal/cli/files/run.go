package files

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/audit"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/runner/capture"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/ledger"
)

func Run(a *app.App) *cobra.Command {
	req := capture.Request{Streams: capture.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}}
	var declared declarations
	command := &cobra.Command{
		Use:   "run [--for SUBJECT | --need NEED --token TOKEN] --in FILE... --out FILE... -- COMMAND...",
		Short: "Run a command, and record its inputs and outputs as lineage",
		Long: `Run a command, and record it as a step: what it read, and what it wrote. Each input is linked to the
current version of its path, or recorded as a source. A file that the arguments name is an input
too. Outputs are accepted together, with the command, the git commit and the exit status. A command
that fails leaves a failed artifact with the end of its stderr, and its exit code is passed on.

--in, --ref and --out take files, folders and globs. Folders and globs obey .recordignore.`,
		Example: `  record run --in raw.csv --out clean.csv -- sort -o clean.csv raw.csv
  record run --for "the figures" --in raw.csv plot.sh --out 'figures/*.svg' -- ./plot.sh
  record run --if-changed --ref data --out sizes.txt -- wc -c data/a > sizes.txt`,
		ValidArgsFunction: complete.Args(a, complete.Path),
	}
	need, token := param.NeedFlag(command, "the claimed `need`"), param.TokenFlag(command)
	flags := command.Flags()
	lists := pathLists{command: command}
	flags.Var(lists.flag(&declared.in, "path"), "in", "a file, folder or glob that the command reads; more may follow")
	flags.Var(lists.flag(&declared.out, "path"), "out", "a file, folder or glob that it writes; more may follow")
	flags.Var(lists.flag(&declared.ref, "path"), "ref", "an input to record by its digests alone, as for large or private data; more may follow")
	flags.Var(lists.flag(&declared.env, "name"), "env", "a variable to record with the command; more may follow")
	flags.BoolVar(&req.Trace, "trace", false, "also record the workspace's files that the command opens (Linux)")
	flags.BoolVar(&req.IfChanged, "if-changed", false, "skip the command if its outputs are up to date")
	flags.Var(param.Text(&req.Subject), "for", "the `subject`: what the outputs are for (default: their place)")
	param.AlsoSpelled(command, "for", "subject")
	flags.Var(param.Duration(&req.Lease), "lease", "the new claim's lease, which is renewed while the command runs (default 15m)")
	param.TypeFlag(command, &req.Type)
	param.CostFlag(command, &req.Cost)
	flags.BoolVar(&req.Partial, "partial", false, "with --need, keep the claim: more steps are to come")
	flags.BoolVar(&req.UnchangedOK, "unchanged-ok", false, "also record outputs that the command left as they were")
	flags.BoolVar(&req.Block, "block", false, "run nothing: COMMAND is the caller, which runs the step itself and reports on stdin")
	command.MarkFlagsMutuallyExclusive("block", "trace")
	for _, other := range []string{"need", "token", "partial"} {
		command.MarkFlagsMutuallyExclusive("for", other)
	}
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		if req.Command, err = lists.distribute(args); err != nil {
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
			req.Out = os.Stderr
		}
		if req.Block {
			req.Streams, req.Await = capture.Streams{Err: os.Stderr}, capture.AwaitBlock(os.Stdout, os.Stdin)
		}
		req.Warn = func(format string, args ...any) { a.Hint("record: "+format, args...) }
		survey, err := a.Survey(l)
		if err != nil {
			return err
		}
		req.Space = survey.Space
		if err := declared.fill(&req); err != nil {
			return err
		}
		result, err := capture.Run(ctx, l, req)
		if result.Quiet && err == nil && !a.JSON && result.Failure == "" {
			return nil
		}
		if result.UpToDate != nil && err == nil {
			return printSkipped(a, req.Space, *result.UpToDate)
		}
		if len(result.Artifacts) == 0 {
			return err
		}
		audit.WarnOfConversions(ctx, a, result.Outputs)
		return printRun(a, result, err)
	})
	return command
}

// declarations are the lists that follow run's flags, as they were typed.
type declarations struct{ in, out, ref, env []string }

func (d declarations) fill(req *capture.Request) error {
	for patterns, all := range map[*[]workspace.Pattern][]string{&req.Reads: d.in, &req.Writes: d.out, &req.Refs: d.ref} {
		for _, typed := range all {
			pattern, err := req.Space.PatternOf(typed)
			if err != nil {
				return err
			}
			*patterns = append(*patterns, pattern)
		}
	}
	req.Env = map[string]*string{}
	for _, name := range d.env {
		if strings.Contains(name, "=") {
			return app.Usagef("--env takes the name of a variable; set it before the command, as in: SEED=1 record run --env SEED …")
		}
		for name := range strings.FieldsFuncSeq(name, func(c rune) bool { return c == ',' || c == ' ' }) {
			if value, set := os.LookupEnv(name); set {
				req.Env[name] = &value
			} else {
				req.Env[name] = nil
			}
		}
	}
	return nil
}

func printSkipped(a *app.App, space *workspace.Workspace, step steps.Step) error {
	return a.Answer(struct {
		Status    string       `json:"status"`
		Skipped   bool         `json:"skipped"`
		Need      string       `json:"need"`
		Step      string       `json:"step"`
		Artifacts []steps.File `json:"artifacts"`
	}{"up-to-date", true, step.Need, step.ID, step.Outputs}, func() {
		var names []string
		for _, output := range step.Outputs {
			names = append(names, output.Name)
		}
		a.Hint("record: up to date, so not run: %s", shownAll(space, names))
	})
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
