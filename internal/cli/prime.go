package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/agent/prime"
	"github.com/record/record/ledger"
)

func init() { register(groupAgents, primeCommand) }

func primeCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "prime",
		Short:   "Tell an agent how to use the ledger, and what it has on its hands",
		Long:    "Print, in under 1,000 tokens, a guide to the ledger and this actor's claims, scopes, commitments and\nunread mail.",
		Example: "  record prime",
		Args:    cobra.NoArgs,
		RunE: a.withLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			a.checkIn(ctx, l, nil)
			brief, err := l.Brief(ctx)
			if err != nil {
				return err
			}
			text := prime.Text(brief)
			return a.answer(struct {
				ledger.Brief
				Text string `json:"text"`
			}{brief, text}, func() { _, _ = a.stdout.WriteString(text) })
		}),
	}
}
