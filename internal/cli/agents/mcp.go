package agents

import (
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/agent/checkout"
	"github.com/record/record/internal/agent/mcp"
	"github.com/record/record/internal/cli/app"
	"github.com/record/record/ledger"
)

func MCP(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:     "mcp",
		Short:   "Serve the ledger to an agent over MCP",
		Long:    "Serve the ledger's operations over the Model Context Protocol on stdin and stdout, as the actor of\nthe folder that it starts in.",
		Example: "  claude mcp add record -- record mcp\n  record mcp --as reviewer",
		Args:    cobra.NoArgs,
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			c, err := checkout.At(".")
			if err != nil {
				return err
			}
			version := "unknown"
			if info, ok := debug.ReadBuildInfo(); ok {
				version = info.Main.Version
			}
			if err := mcp.Serve(ctx, l, c, version); ctx.Err() == nil {
				return err
			}
			return nil
		}),
	}
}
