package cli

import (
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/record/record/ledger"
)

func init() { register(groupKeep, copyCommand) }

func copyCommand(a *app) *cobra.Command {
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
		ValidArgsFunction: a.completeArgs(aFolder, aFolder),
		RunE: func(command *cobra.Command, args []string) error {
			if a.location = args[0]; a.location == "" {
				return usagef("the ledger to copy is missing")
			}
			l, err := a.open(command.Context())
			if err != nil {
				return err
			}
			copied, err := l.Copy(command.Context(), args[1], options)
			if err == nil {
				err = a.answer(copied, func() { a.printCopied(l.Location(), copied) })
			}
			return a.closeAfter(l, err)
		},
	}
	command.Flags().BoolVar(&options.Move, "move", false, "seal FROM, so that work goes on only at TO")
	return command
}

func (a *app) printCopied(from string, c ledger.Copied) {
	a.printf("copied %s and %s (%s); %s has %s, head %s\n", counted(c.Added, "event"), counted(c.Objects, "object"),
		humanize.IBytes(uint64(c.Bytes)), c.To, counted(c.Events, "event"), c.Head)
	if c.Moved {
		a.printf("%s is sealed; point RECORD_LEDGER at %s\n", from, c.To)
	}
}
