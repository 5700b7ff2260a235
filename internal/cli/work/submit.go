package work

import (
	"cmp"
	"context"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/audit"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/describe"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/ledger"
)

const warningsShown = 20

func Submit(a *app.App) *cobra.Command {
	var req ledger.SubmitRequest
	command := &cobra.Command{
		Use:   "submit [FILE...] --need NEED --token TOKEN",
		Short: "Hand in a result or a failure",
		Long: `Submit files under a claim; - is stdin. Files that are submitted together are accepted together.
A failure or a short answer needs no file.

Work whose claim has lapsed or ended is kept as lease-lost, and the exit code is 4. Submitting the
same again is safe: it gets the first answer.

A result for a mission's need is pending until it passes the mission's gate.`,
		Example: `  record submit counts.csv --need n9 --token "$TOKEN"
  record submit --need n9 --token "$TOKEN" --failed "the source is offline"
  record submit --need n9 --token "$TOKEN" --answer 412 --source https://example.org --vintage 2026`,
		ValidArgsFunction: complete.Args(a, complete.Path),
	}
	need, token := param.NeedFlag(command, "the claimed `need`"), param.TokenFlag(command)
	flags := command.Flags()
	param.ParentFlag(command, &req.Parents, " (default: the need's parent, and the results that it waited for)")
	param.TypeFlag(command, &req.Type)
	flags.BoolVar(&req.Partial, "partial", false, "keep the claim: more is to come")
	flags.BoolVar(&req.Private, "private", false, "have a server keep the files' bytes to your own voice and admins")
	flags.Var(param.Text(&req.Failed), "failed", "record a failed attempt with this `reason`, and reopen the need")
	param.AnswerFlags(command, &req.Answer, &req.Source, &req.Vintage)
	flags.Var(param.Time(&req.Fetched), "fetched", "when the source was read (default: now)")
	flags.Var(findingsValue{&req.Findings}, "finding", "something that the result asserts, and what it rests on; repeatable")
	param.CostFlag(command, &req.Cost)
	command.RunE = submitFiles(a, &req.Files, &req.Parents, func(ctx context.Context, l *ledger.Ledger) (ledger.Submission, error) {
		req.Need, req.Token = need(), token()
		s, err := l.Submit(ctx, req)
		if req.Private || (*op.Handle)(l).Options().Private {
			warnOfPublic(a, s.Artifacts)
		}
		return s, err
	})
	return command
}

func warnOfPublic(a *app.App, submitted []ledger.Artifact) {
	var public []string
	for _, f := range submitted {
		if !f.Private && f.Size > 0 {
			public = append(public, f.ID)
		}
	}
	if len(public) > 0 {
		a.Hint("warning: others can read the bytes of %s, since they were recorded before without --private", app.Listed(public))
	}
}

func Add(a *app.App) *cobra.Command {
	var req ledger.AddRequest
	refs := new(refFlag)
	command := &cobra.Command{
		Use:   "add FILE... --for SUBJECT",
		Short: "Record finished work in one step",
		Long:  "Post a need, claim it and submit files for it, all at once, for someone working alone. - is stdin.\nEach file in the workspace becomes the newest version of its path.",
		Example: `  record add counts.csv --for "wells by district"
  record add plot.png --for "the main figure" --parent raw.csv`,
		Args: func(command *cobra.Command, args []string) error {
			return cobra.MinimumNArgs(1)(command, refs.all(args))
		},
		ValidArgsFunction: complete.Args(a, complete.Path),
	}
	flags := command.Flags()
	flags.StringVar(&req.Subject, "for", "", "the `subject`: what the files are for")
	param.AlsoSpelled(command, "for", "subject")
	flags.StringVar(&req.Kind, "kind", "work", "the `kind` of the need")
	param.ParentFlag(command, &req.Parents, "")
	param.TypeFlag(command, &req.Type)
	refs.addTo(command)
	_ = command.MarkFlagRequired("for")
	add := submitFiles(a, &req.Files, &req.Parents, func(ctx context.Context, l *ledger.Ledger) (ledger.Submission, error) {
		return addVersions(ctx, a, l, req, refs)
	})
	command.RunE = func(command *cobra.Command, args []string) error { return add(command, refs.all(args)) }
	return command
}

// submitFiles runs a command whose arguments are files. It fills in a request's files and resolves
// its parents before send sends it.
func submitFiles(a *app.App, files *[]ledger.File, parents *[]string, send func(context.Context, *ledger.Ledger) (ledger.Submission, error)) func(*cobra.Command, []string) error {
	return a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		if *files, err = app.FilesOf(args); err != nil {
			return err
		}
		if *parents, err = a.ResolveAll(ctx, l, *parents); err != nil {
			return err
		}
		submission, err := send(ctx, l)
		return printSubmission(ctx, a, submission, *files, err)
	})
}

// printSubmission prints what was recorded of files, and passes on the error that came with it.
// JSON is an object for one file and an array for several, except that a refusal is always an object.
func printSubmission(ctx context.Context, a *app.App, s ledger.Submission, files []ledger.File, refusal error) error {
	if len(s.Artifacts) == 0 {
		return refusal
	}
	audit.WarnOfConversions(ctx, a, files)
	var value any = s.Artifacts
	if len(s.Artifacts) == 1 {
		value = struct {
			ledger.Artifact
			app.WithError
		}{s.Artifacts[0], app.ErrorMember(refusal)}
	} else if refusal != nil {
		value = struct {
			ledger.Submission
			app.WithError
		}{s, app.ErrorMember(refusal)}
	}
	return cmp.Or(a.Answer(value, func() {
		var rows [][]string
		for _, f := range s.Artifacts {
			rows = append(rows, []string{f.ID, f.Status, "for " + f.Need, f.Digest.String()[:12], humanize.IBytes(uint64(f.Size)), f.Name, map[bool]string{true: "(by reference)"}[f.Unstored]})
		}
		a.Table(rows)
		describe.Rivalry(a, s.Artifacts[0])
		for _, f := range s.Artifacts[:min(len(s.Artifacts), warningsShown)] {
			describe.WarnOfMarks(a, f.ID, f.Marks())
		}
	}), refusal)
}
