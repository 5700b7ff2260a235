package read

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/text/termtext"
	"github.com/record/record/ledger"
)

func Search(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "search WORDS...",
		Short: "Find needs, answers, failures, notes and files",
		Long: `Find the needs, answers, failures, remarks and names of files that have all the words, newest first.
An id, a mission's name, or 8 or more digits of a BLAKE3 or SHA-256 digest also finds what it names.

Letter case and accents do not count. A word must match whole, except in scripts without spaces,
such as Chinese, Japanese and Thai, where it may stand anywhere.`,
		Example: "  record search dry wells\n  record search 井戸 --json",
		Args:    cobra.MinimumNArgs(1),
	}
	limit := param.LimitFlag(a, command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		hits, err := l.Search(ctx, ledger.SearchRequest{Words: strings.Join(args, " "), Limit: limit()})
		if err != nil {
			return err
		}
		return app.AnswerTable(a, hits, "nothing has all those words", []string{"ID", "WHAT", "STATUS", "NEED", "BY", "TEXT"}, func(h ledger.Hit) []string {
			return []string{h.ID, h.Kind, app.Listed(append([]string{h.Status}, h.Marks...)), h.Need, app.Clip(h.Actor), termtext.Clip(h.Text, 100)}
		})
	})
	return command
}
