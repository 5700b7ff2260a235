package files

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/runner/capture"
	"github.com/record/record/internal/runner/rerun"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/shellword"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/ledger"
)

func Rerun(a *app.App) *cobra.Command {
	req := rerun.Request{Jobs: 1, Streams: capture.Streams{Out: os.Stdout, Err: os.Stderr}}
	var check bool
	command := &cobra.Command{
		Use:   "rerun [PATH...]",
		Short: "Run the stale steps again, in order",
		Long: `Run the stale steps again, in order, each in its folder and with its redirections and recorded
variables. A step is skipped if the steps before it gave the same bytes as before. A modified file
is never overwritten. Without --yes, only commands that you ran yourself are run, and others are
shown.

With --check, the steps that made the paths are run in a scratch folder, on their recorded inputs,
and the workspace is left alone. A match is recorded as a replication. That folder is no sandbox.
In a release that has sources and commands, --check --yes does the same for the released files.

The exit code is 1 if a step fails or a check gives other bytes, and 4 if a step is refused.`,
		Example:           "  record rerun\n  record rerun --dry-run\n  record rerun --check",
		ValidArgsFunction: complete.Args(a, complete.Path),
	}
	flags := command.Flags()
	flags.BoolVar(&req.DryRun, "dry-run", false, "list the steps, and run none")
	flags.BoolVar(&req.Yes, "yes", false, "also run commands that other people recorded")
	flags.VarP(param.Count(&req.Jobs), "jobs", "j", "how many steps may run at once")
	flags.BoolVar(&check, "check", false, "rebuild in a scratch folder, and compare the bytes")
	command.MarkFlagsMutuallyExclusive("check", "jobs")
	command.PreRun = func(*cobra.Command, []string) { a.InRelease = true }
	command.RunE = withPaths(a, true, func(ctx context.Context, l *ledger.Ledger, survey *pipeline.Survey, paths []string) (err error) {
		if a.RequestID != "" {
			return app.Usagef("rerun takes no --request-id, since a retry would run the commands again")
		}
		app.WindUpFully() // it puts the workspace right
		if a.JSON {
			req.Out = os.Stderr
		}
		req.Space, req.Paths = survey.Space, paths
		if req.Space.Released && !check {
			return apierr.New(ledger.Refused, "released", "a release takes no writes; to run its steps in a scratch folder, add --check")
		} else if req.Space.Released {
			req.Space = workspace.At(req.Space.Top) // steps are told by their own paths
		}
		req.Warn = func(format string, args ...any) { a.Hint("record: "+format, args...) }
		req.Report = func(o rerun.Outcome) { reportStep(a, req.Space, o) }
		var outcomes []rerun.Outcome
		if check {
			outcomes, err = checkSteps(ctx, l, survey, req)
		} else {
			outcomes, err = rerun.Run(ctx, l, req)
		}
		if err != nil {
			return err
		}
		return answerSteps(a, outcomes)
	})
	return command
}

func checkSteps(ctx context.Context, l *ledger.Ledger, survey *pipeline.Survey, req rerun.Request) ([]rerun.Outcome, error) {
	check := rerun.CheckRequest{Top: req.Space.Top, Actor: l.Actor(), Yes: req.Yes, DryRun: req.DryRun, Streams: req.Streams, Warn: req.Warn, Report: req.Report}
	if survey.Space.Released {
		return rerun.CheckRelease(ctx, l, req.Paths, check)
	}
	files, err := survey.Outputs(ctx, req.Paths)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		switch shown, named := req.Space.Shown(f.Path), slices.Contains(req.Paths, f.Path); {
		case f.State == pipeline.Modified && named:
			return nil, pipeline.ErrModified(shown, f)
		case f.State == pipeline.Modified:
			req.Warn("%s is modified, and is not checked", shown)
		case f.Version.Step != "":
			check.Steps = append(check.Steps, f.Version.Step)
		case named:
			return nil, app.Usagef("no recorded step made %s as it is now, so it cannot be rebuilt", shown)
		}
	}
	return rerun.Check(ctx, rerun.InLedger(l, req.Space), check)
}

// reportStep tells of each step as it goes. While commands run, stdout is theirs.
func reportStep(a *app.App, space *workspace.Workspace, o rerun.Outcome) {
	line, outputs := cmp.Or(o.Command, "(an unknown command)"), shownAll(space, o.Paths)
	if folder := space.Shown(o.Folder); o.Folder != "" && folder != "." {
		line = "cd " + shellword.Path(folder) + " && " + line
	}
	var from string
	if len(o.From) > 0 {
		from = " (from the rebuilt " + shownAll(space, o.From) + ", with other bytes than recorded)"
	}
	switch o.Status {
	case rerun.WouldRun:
		if !a.JSON {
			a.Printf("%s  # %s\n", line, outputs)
			_ = a.Stdout.Flush() // finish reports a failure
		}
	case rerun.Running:
		a.Hint("record: running: %s", line)
	case rerun.Ran:
		a.Hint("record: made %s%s", outputs, map[bool]string{true: ", the same as before"}[len(o.Differ) == 0])
	case rerun.Unneeded:
		a.Hint("record: up to date after all: %s", outputs)
	case rerun.Same:
		a.Hint("record: the same bytes came out: %s%s%s", outputs, from, map[bool]string{true: "; recorded as " + o.Replica}[o.Replica != ""])
	case rerun.Different:
		a.Hint("record: other bytes came out: %s%s", shownAll(space, o.Differ), from)
	case rerun.Edited:
		a.Hint("record: edited by hand, so not rebuilt: %s (%s)", outputs, o.Reason)
	case rerun.NotRebuilt:
		a.Hint("record: not rebuilt: %s (%s)", outputs, o.Reason)
	case rerun.Failed:
		a.Hint("record: failed to make %s: %s", outputs, o.Reason)
	default:
		a.Hint("record: not run: %s", line)
		a.Hint("record:   for %s: %s (%s)", outputs, o.Reason, cmp.Or(o.Code, o.Status))
	}
}

func answerSteps(a *app.App, outcomes []rerun.Outcome) error {
	some := func(statuses ...string) bool {
		return slices.ContainsFunc(outcomes, func(o rerun.Outcome) bool { return slices.Contains(statuses, o.Status) })
	}
	err := a.Answer(outcomes, func() {
		if len(outcomes) == 0 {
			a.Hint("no step has to run")
		}
	})
	failed := some(rerun.Failed, rerun.Different, rerun.Edited)
	nothingRebuilt := some(rerun.NotRebuilt) && !some(rerun.Same)
	if err == nil && !failed && (some(rerun.Refused) || nothingRebuilt) && !some(rerun.WouldRun) {
		return app.ExitCode(app.ExitCodes[ledger.Refused])
	}
	return app.VerdictOf(!failed, err)
}
