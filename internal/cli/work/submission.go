package work

import (
	"cmp"
	"context"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/audit"
	"github.com/record/record/ledger"
)

// submitFiles runs a command whose arguments are files. It fills in a request's files and resolves
// its parents before send sends it.
func submitFiles(a *app.App, files *[]ledger.File, parents *[]string, send func(context.Context, *ledger.Ledger) (ledger.Submission, error)) func(*cobra.Command, []string) error {
	return a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		if *files, err = app.FilesOf(args); err != nil {
			return err
		}
		if *parents, err = app.ResolveAll(ctx, l, *parents); err != nil {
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
			rows = append(rows, []string{f.ID, f.Status, "for " + f.Need, f.Digest.String()[:12], humanize.IBytes(uint64(f.Size)), f.Name})
		}
		a.Table(rows)
	}), refusal)
}
