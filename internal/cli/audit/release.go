package audit

import (
	"context"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/text/shellword"
	"github.com/record/record/ledger"
)

func Release(a *app.App) *cobra.Command {
	var options ledger.ReleaseOptions
	command := &cobra.Command{
		Use:   "release DIR [ID...]",
		Short: "Publish accepted artifacts as one signed folder",
		Long: `Publish artifacts, or the results of needs, as a folder that a stranger can check. The default is
all accepted work that is neither pruned nor redacted. DIR must be new or empty.

The folder also holds the bytes of the artifacts' ancestors, and THE WHOLE CHAIN'S TEXT: every
actor, subject, file name, answer, reason and note, also of work that is not released. Read it first
with record log --json.`,
		Example: `  record release v1 --skip-marked
  record release figures a7 n2 --dry-run`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Folder, complete.IDOrPathOf(complete.Artifacts, complete.Needs("fulfilled"))),
	}
	flags := command.Flags()
	flags.StringSliceVar(&options.Allow, "allow", nil, "publish work with these `marks`, and say so in the release: vetoed, tainted, disputed, contested, held")
	complete.Suggest(command, "allow", "vetoed", "tainted", "disputed", "contested", "held")
	flags.BoolVar(&options.SkipMarked, "skip-marked", false, "leave out work with any other of those marks, in place of refusing")
	flags.BoolVar(&options.DryRun, "dry-run", false, "list the files, and write nothing")
	keyFlag(command, &options.KeyFile)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		if dir := args[0]; strings.IndexByte("an", app.IDLetter(dir)) >= 0 && !isFolder(dir) {
			return app.Usagef("the folder comes first: record release DIR %s; for a folder of that name, write ./%[1]s", dir)
		}
		if options.IDs, err = a.ResolveAll(ctx, l, args[1:]); err != nil {
			return err
		}
		r, err := l.Release(ctx, args[0], options)
		if err != nil {
			return err
		}
		return printRelease(a, r, options.DryRun)
	})
	return command
}

func printRelease(a *app.App, r ledger.Release, dryRun bool) error {
	err := a.Answer(r, func() {
		var rows [][]string
		for _, f := range r.Files {
			rows = append(rows, []string{f.ID, humanize.IBytes(uint64(f.Size)), f.Name, app.Listed(f.Marks)})
		}
		for _, o := range r.Omitted {
			rows = append(rows, []string{o.ID, "", "left out: " + o.Reason})
		}
		if len(rows) > param.RowsOnScreen && !dryRun {
			rows = append(rows[:param.RowsOnScreen], []string{"", "", "and " + app.Counted(len(rows)-param.RowsOnScreen, "more row")})
		}
		a.Table(rows)
		what := app.Counted(len(r.Files), "file") + " and " + app.Counted(r.Objects, "object")
		if dryRun {
			a.Printf("would release %s to %s\n", what, r.Dir)
			return
		}
		a.Printf("released %s to %s, as event %d\n", what, r.Dir, r.Seq)
		a.Printf("public key: %s\nto check it: record verify %s --trust %[1]s\n", r.PublicKey, shellword.Path(r.Dir))
	})
	a.Advise("note: a release publishes the whole chain's text: every actor, subject, file name, answer, reason and note, also of work that is not in it")
	return err
}
