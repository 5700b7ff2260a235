package agents

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/agent/prime"
	"github.com/record/record/internal/cli/app"
	"github.com/record/record/ledger"
)

func Prime(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:     "prime",
		Short:   "Tell an agent how to use the ledger, and what it has on its hands",
		Long:    "Print, in under 1,000 tokens, a guide to the ledger and this actor's claims, scopes, commitments and\nunread mail.",
		Example: "  record prime",
		Args:    cobra.NoArgs,
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			checkIn(ctx, a, l, nil)
			brief, err := l.Brief(ctx)
			if err != nil {
				return err
			}
			text := prime.Text(brief)
			return a.Answer(struct {
				ledger.Brief
				Text string `json:"text"`
			}{brief, text}, func() { _, _ = a.Stdout.WriteString(text) })
		}),
	}
}
