package cli

import (
	"context"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/record/record/ledger"
)

func init() { register(groupAudit, releaseCommand) }

func releaseCommand(a *app) *cobra.Command {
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
		ValidArgsFunction: a.completeArgs(aFolder, idOrPathOf(artifacts, needs("fulfilled"))),
	}
	flags := command.Flags()
	flags.StringSliceVar(&options.Allow, "allow", nil, "publish work with these `marks`, and say so in the release: vetoed, tainted, disputed, contested")
	suggest(command, "allow", "vetoed", "tainted", "disputed", "contested")
	flags.BoolVar(&options.SkipMarked, "skip-marked", false, "leave out work with any other of those marks, in place of refusing")
	flags.BoolVar(&options.DryRun, "dry-run", false, "list the files, and write nothing")
	keyFlag(command, &options.KeyFile)
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		if dir := args[0]; strings.IndexByte("an", idLetter(dir)) >= 0 && !isFolder(dir) {
			return usagef("the folder comes first: record release DIR %s; for a folder of that name, write ./%[1]s", dir)
		}
		if options.IDs, err = resolveAll(ctx, l, args[1:]); err != nil {
			return err
		}
		r, err := l.Release(ctx, args[0], options)
		if err != nil {
			return err
		}
		return a.printRelease(r, options.DryRun)
	})
	return command
}

func (a *app) printRelease(r ledger.Release, dryRun bool) error {
	err := a.answer(r, func() {
		var rows [][]string
		for _, f := range r.Files {
			rows = append(rows, []string{f.ID, humanize.IBytes(uint64(f.Size)), f.Name, listed(f.Marks)})
		}
		for _, o := range r.Omitted {
			rows = append(rows, []string{o.ID, "", "left out: " + o.Reason})
		}
		if len(rows) > rowsOnScreen && !dryRun {
			rows = append(rows[:rowsOnScreen], []string{"", "", "and " + counted(len(rows)-rowsOnScreen, "more row")})
		}
		a.table(rows)
		what := counted(len(r.Files), "file") + " and " + counted(r.Objects, "object")
		if dryRun {
			a.printf("would release %s to %s\n", what, r.Dir)
			return
		}
		a.printf("released %s to %s, as event %d\n", what, r.Dir, r.Seq)
		a.printf("public key: %s\nto check it: record verify %s --trust %[1]s\n", r.PublicKey, pathArgument(r.Dir))
	})
	a.advise("note: a release publishes the whole chain's text: every actor, subject, file name, answer, reason and note, also of work that is not in it")
	return err
}
