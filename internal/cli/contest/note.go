package contest

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/ledger"
)

func Note(a *app.App) *cobra.Command {
	var req ledger.NoteRequest
	command := &cobra.Command{
		Use:               "note NEED TEXT",
		Short:             "Add to the discussion of a need",
		Long:              "Add a note to a need. It shows on the need's page, and record search finds it.",
		Example:           `  record note n2 "the table leaves out dry wells" --link https://example.org/methods`,
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: complete.Args(a, complete.Need),
	}
	command.Flags().StringVar(&req.Link, "link", "", "a `url` that goes with it")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		req.Need, req.Text = args[0], strings.Join(args[1:], " ")
		r, err := l.Note(ctx, req)
		if err != nil {
			return err
		}
		return a.Answer(r, func() { a.Printf("noted on %s (%s)\n", r.Need, r.ID) })
	})
	return command
}
