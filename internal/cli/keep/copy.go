package keep

import (
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func Copy(a *app.App) *cobra.Command {
	var options ledger.CopyOptions
	command := &cobra.Command{
		Use:   "copy FROM TO",
		Short: "Back a live ledger up, or move it",
		Long: `Bring the ledger at TO up to the one at FROM, and make it if need be. Writers go on meanwhile. Only
what TO lacks is copied, every hash is checked and kept, and a TO with events of its own is refused.

A backup honours the same tokens as its source, so do not work on both. --move seals FROM, and only
TO takes writes afterwards. Run the same command again to finish a copy or a move that was cut
short.`,
		Example:           "  record copy .record ../backup\n  record copy .record ../survey --move",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: complete.Args(a, complete.Folder, complete.Folder),
		RunE: func(command *cobra.Command, args []string) error {
			if a.Location = args[0]; a.Location == "" {
				return app.Usagef("the ledger to copy is missing")
			}
			l, err := a.Open(command.Context())
			if err != nil {
				return err
			}
			copied, err := l.Copy(command.Context(), args[1], options)
			if err == nil {
				err = a.Answer(copied, func() { printCopied(a, l.Location(), copied) })
			}
			return a.CloseAfter(l, err)
		},
	}
	command.Flags().Var(param.Text(&options.Objects), "objects", "keep the objects of a new TO at this `url`, s3://BUCKET/PREFIX")
	command.Flags().BoolVar(&options.Move, "move", false, "seal FROM, so that work goes on only at TO")
	return command
}

func printCopied(a *app.App, from string, c ledger.Copied) {
	a.Printf("copied %s and %s (%s); %s has %s, head %s\n", app.Counted(c.Added, "event"), app.Counted(c.Objects, "object"),
		humanize.IBytes(uint64(c.Bytes)), c.To, app.Counted(c.Events, "event"), c.Head)
	if c.Moved {
		a.Printf("%s is sealed; point RECORD_LEDGER at %s\n", from, c.To)
	}
}
