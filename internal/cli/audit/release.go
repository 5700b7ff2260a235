package audit

import (
	"context"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/ops/releases"
	"github.com/record/record/internal/text/shellword"
	"github.com/record/record/ledger"
)

func Release(a *app.App) *cobra.Command {
	options := ledger.ReleaseOptions{Workspace: "."}
	command := &cobra.Command{
		Use:   "release DIR [PATH|ID...]",
		Short: "Publish chosen results as one signed folder",
		Long: `Publish files, folders, artifacts or the results of needs, as a folder that a stranger can check.
The default is the current outputs of steps, the added files and the results of posted needs. DIR
must be new or empty. If a path is named like an id, write ./n2 for the path and id:n2 for the id.

Only the chosen files' bytes leave, with the events that tell how they were made. Sources, commands
and other work stay behind unless a --with flag adds them. To see all that would leave, use
--dry-run --show-text.`,
		Example: `  record release v1 --skip-marked
  record release figures a7 n2 --dry-run
  record release paper --skip-marked --with-sources --with-commands --license CC-BY-4.0`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Folder, complete.IDOrPathOf(complete.Artifacts, complete.Needs("fulfilled"))),
	}
	flags := command.Flags()
	flags.StringSliceVar(&options.Allow, "allow", nil, "publish work with these `marks`, and say so in the release: "+app.Listed(releases.Allowable()))
	complete.Suggest(command, "allow", releases.Allowable()...)
	flags.BoolVar(&options.SkipMarked, "skip-marked", false, "leave out work with any other of those marks, in place of refusing")
	flags.BoolVar(&options.WithSources, "with-sources", false, "add the bytes of the ancestors that no step made")
	flags.BoolVar(&options.WithCommands, "with-commands", false, "add each step's arguments, relative folder and redirections")
	flags.BoolVar(&options.WithEnv, "with-env", false, "add the commands, and the variables that were recorded with them")
	flags.BoolVar(&options.WithChain, "with-chain", false, "add the text of every event, also of work that is not released")
	flags.Var(param.Text(&options.Title), "title", "the `text` that repositories show as the title")
	flags.StringArrayVar(&options.Authors, "author", nil, "an author's `name`, which may end with <ORCID URL>; repeatable")
	flags.Var(param.Text(&options.License), "license", "an SPDX `identifier` such as CC-BY-4.0, or a URL")
	flags.BoolVar(&options.DryRun, "dry-run", false, "list every file whose bytes would leave, and write nothing")
	flags.BoolVar(&options.ShowText, "show-text", false, "in a dry run, also print all the text that would leave")
	param.KeyFlag(command, &options.KeyFile)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		if dir := args[0]; strings.IndexByte("an", app.IDLetter(dir)) >= 0 && !isFolder(dir) {
			return app.Usagef("the folder comes first: record release DIR %s; for a folder of that name, write ./%[1]s", dir)
		}
		if err := sortChoices(ctx, a, l, args[1:], &options); err != nil {
			return err
		}
		r, err := l.Release(ctx, args[0], options)
		if err != nil {
			return err
		}
		defer adviseCosigned(a, r.Witnesses)
		return printRelease(a, r, options)
	})
	return command
}

func printRelease(a *app.App, r ledger.Release, options ledger.ReleaseOptions) error {
	err := a.Answer(r, func() {
		for _, line := range r.Text {
			a.Printf("%s\n", line)
		}
		var rows [][]string
		for _, f := range r.Files {
			notes := f.Marks
			if f.Source {
				notes = append([]string{"source"}, notes...)
			}
			rows = append(rows, []string{f.ID, humanize.IBytes(uint64(f.Size)), f.Name, app.Listed(notes)})
		}
		a.Table(append(firstRows(rows, options.DryRun), firstRows(omissionRows(r.Omitted), options.DryRun)...))
		what := app.Counted(len(r.Files), "file") + " and the text of " + app.Counted(r.Events, "event")
		if r.Commands > 0 {
			what += ", with " + app.Counted(r.Commands, "command") + ","
		}
		if options.DryRun {
			a.Printf("would release %s to %s\n", what, r.Dir)
			return
		}
		a.Printf("released %s to %s, as event %d\n", what, r.Dir, r.Seq)
		a.Printf("public key: %s\nto check it: record verify %s --trust %[1]s\n", r.PublicKey, shellword.Path(r.Dir))
	})
	for _, o := range r.Lacks {
		a.Hint("warning: the release lacks the bytes of %s: %s", strings.TrimSpace(o.ID+" "+o.Path), o.Reason)
	}
	if options.WithChain {
		a.Advise("note: --with-chain publishes the whole chain's text: every actor, subject, file name, answer, reason and note, also of work that is not released")
	}
	if options.DryRun && !options.ShowText {
		a.Advise("to read that text, add --show-text")
	}
	return err
}

func omissionRows(omitted []ledger.Omission) (rows [][]string) {
	for _, o := range omitted {
		rows = append(rows, []string{o.ID, "", strings.TrimSpace(o.Path + " left out: " + o.Reason)})
	}
	return rows
}

func firstRows(rows [][]string, all bool) [][]string {
	if len(rows) <= param.RowsOnScreen || all {
		return rows
	}
	return append(rows[:param.RowsOnScreen], []string{"", "", "and " + app.Counted(len(rows)-param.RowsOnScreen, "more row")})
}
