package cli

import (
	"cmp"
	"context"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/record/record/ledger"
)

// submitFiles runs a command whose arguments are files. It fills in a request's files and resolves
// its parents before send sends it.
func (a *app) submitFiles(files *[]ledger.File, parents *[]string, send func(context.Context, *ledger.Ledger) (ledger.Submission, error)) func(*cobra.Command, []string) error {
	return a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		if *files, err = filesOf(args); err != nil {
			return err
		}
		if *parents, err = resolveAll(ctx, l, *parents); err != nil {
			return err
		}
		submission, err := send(ctx, l)
		return a.printSubmission(ctx, submission, *files, err)
	})
}

// printSubmission prints what was recorded of files, and passes on the error that came with it.
// JSON is an object for one file and an array for several, except that a refusal is always an object.
func (a *app) printSubmission(ctx context.Context, s ledger.Submission, files []ledger.File, refusal error) error {
	if len(s.Artifacts) == 0 {
		return refusal
	}
	a.warnOfConversions(ctx, files)
	var value any = s.Artifacts
	if len(s.Artifacts) == 1 {
		value = struct {
			ledger.Artifact
			withError
		}{s.Artifacts[0], errorMember(refusal)}
	} else if refusal != nil {
		value = struct {
			ledger.Submission
			withError
		}{s, errorMember(refusal)}
	}
	return cmp.Or(a.answer(value, func() {
		var rows [][]string
		for _, f := range s.Artifacts {
			rows = append(rows, []string{f.ID, f.Status, "for " + f.Need, f.Digest.String()[:12], humanize.IBytes(uint64(f.Size)), f.Name})
		}
		a.table(rows)
	}), refusal)
}
