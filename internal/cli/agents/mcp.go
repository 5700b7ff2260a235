package agents

import (
	"cmp"
	"context"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/agent/checkout"
	"github.com/record/record/internal/agent/mcp"
	"github.com/record/record/internal/agent/mcpentry"
	"github.com/record/record/internal/agent/setup"
	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/text/address"
	"github.com/record/record/ledger"
)

func MCP(a *app.App) *cobra.Command {
	var pin mcpentry.Pin
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the ledger to an agent over MCP",
		Long: `Serve the ledger's operations over the Model Context Protocol on stdin and stdout, as the actor of
the folder that it starts in. record mcp install has an agent's runtime start it.`,
		Example: "  record mcp --as reviewer\n  record mcp install claude",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			config, err := mcpConfig(a, pin)
			if err == nil {
				err = mcp.Serve(ctx, config)
			}
			if ctx.Err() != nil {
				return nil //nolint:nilerr // a signal is how it is meant to end
			}
			return err
		},
	}
	command.Flags().Var(param.Text(&pin.ID), "expect", "refuse every call unless the ledger has this `id`")
	command.Flags().Var(param.Text(&pin.Location), "expect-at", "the `ledger` to open; with --expect, a copy in any other place is refused")
	command.AddCommand(mcpInstallCommand(a), mcpUninstallCommand(a))
	return command
}

func mcpConfig(a *app.App, pin mcpentry.Pin) (config mcp.Config, err error) {
	if config.Checkout, err = checkout.At("."); err != nil {
		return config, err
	}
	// An entry that was written by hand follows those that were installed.
	if pin.ID == "" && a.Location == "" {
		installed, err := setup.Pinned(config.Checkout)
		if err != nil {
			return config, err
		}
		pin.ID, pin.Location = installed.ID, cmp.Or(pin.Location, installed.Location)
	}
	named := cmp.Or(a.Location, os.Getenv("RECORD_LEDGER"))
	a.Location = cmp.Or(named, pin.Location)
	config.Open, config.Expect, config.Named, config.Version = a.Open, pin, named != "", "unknown"
	config.Warn = func(err error) { a.Hint("record mcp: %s", address.Scrub(err.Error())) }
	if info, ok := debug.ReadBuildInfo(); ok {
		config.Version = info.Main.Version
	}
	return config, nil
}

func mcpInstallCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:   "install claude|codex|gemini",
		Short: "Have a runtime start the MCP server for this ledger",
		Long: `Add an entry to the runtime's settings in every worktree of this repository, including those that
you make later. It is safe to repeat. The entry serves the ledger that this command uses, and no
other. It holds no key or password: set RECORD_KEY or PGPASSWORD where the agent runs.`,
		Example:           "  record mcp install codex",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.OneOf("claude", "codex", "gemini")),
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			r, in, err := runtimeHere(a, mcpentry.Named, args[0])
			if err != nil {
				return err
			}
			identity, err := l.Identity(ctx)
			if err != nil {
				return err
			}
			at, err := in.InstallMCP(ctx, r, mcpentry.Pin{ID: identity.ID, Location: l.Location(), Actor: a.Actor})
			if err != nil {
				return err
			}
			defer adviseOnEntry(ctx, a, r, in, l)
			return a.Answer(at, func() {
				a.Printf("%s %s\n", map[bool]string{true: "installed the entry in", false: "the entry was already in"}[at.Changed], at.File)
				a.Printf("it serves only the ledger %s, at %s\n", identity.ID, l.Location())
			})
		}),
	}
}

func adviseOnEntry(ctx context.Context, a *app.App, r mcpentry.Runtime, in setup.Installer, l *ledger.Ledger) {
	_ = a.Stdout.Flush()
	if traits := (*op.Handle)(l).Traits(); traits.Served {
		a.Hint("the entry holds no key: set RECORD_KEY where the agent runs")
	} else if traits.Address != l.Location() {
		a.Hint("the entry holds no password: set RECORD_LEDGER or PGPASSWORD where the agent runs")
	}
	if file := r.Settings(in.Checkout); file.Tracked(ctx) {
		a.Hint("git tracks %s, and the entry names a path on this machine, so take care not to commit it", file.Name)
	}
	a.Hint("next: %s", r.Trust)
}

func mcpUninstallCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use: "uninstall claude|codex|gemini", Short: "Take the entry out again", Example: "  record mcp uninstall codex", Args: cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.OneOf("claude", "codex", "gemini")),
		RunE: func(command *cobra.Command, args []string) error {
			r, in, err := runtimeHere(a, mcpentry.Named, args[0])
			if err != nil {
				return err
			}
			at, err := in.UninstallMCP(command.Context(), r)
			return a.AnswerUnless(err, at, func() {
				a.Printf("%s %s\n", map[bool]string{true: "removed the entry from", false: "there was no entry in"}[at.Changed], at.File)
			})
		},
	}
}
