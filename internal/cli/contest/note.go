package contest

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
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
		return a.AnswerUnless(err, r, func() { a.Printf("noted on %s (%s)\n", r.Need, r.ID) })
	})
	return command
}

func Handoff(a *app.App) *cobra.Command {
	var req ledger.HandoffRequest
	command := &cobra.Command{
		Use:   "handoff --token TOKEN --objective TEXT --verified TEXT --unresolved TEXT --next TEXT",
		Short: "Give a need back, and brief the next claimant",
		Long: `End a claim and reopen its need. The next claimant gets all four parts of the handoff. That does not
count as a failed attempt.`,
		Example: `  record handoff --token "$TOKEN" --objective "count the wells" --verified "the north has 212" \
    --unresolved "the south's table is a scan" --next "transcribe page 4"`,
		Args: cobra.NoArgs,
	}
	token := param.TokenFlag(command)
	flags := command.Flags()
	flags.StringVar(&req.Objective, "objective", "", "what the work is to achieve")
	flags.StringVar(&req.Verified, "verified", "", "what is known so far")
	flags.StringVar(&req.Unresolved, "unresolved", "", "what is not")
	flags.StringVar(&req.Next, "next", "", "the step to take")
	param.CostFlag(command, &req.Cost)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		req.Token = token()
		k, err := l.Handoff(ctx, req)
		return a.AnswerUnless(err, k, func() { a.Printf("%s by %s is handed off, and %s is free\n", k.ID, k.Actor, k.Need) })
	})
	return command
}
