package agents

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/ledger"
)

func scopeCheckCommand(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use: "check PATH...", Short: "Say whose scopes some files are in",
		Example: "  record scope check src/auth/session.go", Args: cobra.MinimumNArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Path),
	}
	withCode := command.Flags().Bool("exit-code", false, "exit with 3 if a file is in another actor's scope")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		req := ledger.CheckPathsRequest{Paths: args}
		if err := inCheckout(ctx, l, &req); err != nil {
			return err
		}
		checks, err := l.CheckPaths(ctx, req)
		if err == nil {
			err = a.Answer(checks, func() { printPathChecks(a, checks) })
		}
		for _, check := range checks {
			if err == nil && *withCode && len(check.Overlaps) > 0 {
				return app.ExitCode(app.ExitCodes[ledger.Unavailable])
			}
		}
		return err
	})
	return command
}

func printPathChecks(a *app.App, checks []ledger.PathCheck) {
	for _, check := range checks {
		for _, o := range check.Overlaps {
			a.Printf("%s: in %s of %s, until %s: %s\n", check.Path, o.Scope, o.Actor, app.Moment(o.Expires), o.What)
		}
		if len(check.Own) > 0 {
			a.Printf("%s: in your own %s\n", check.Path, app.Listed(check.Own))
		} else if len(check.Overlaps) == 0 {
			a.Printf("%s: free\n", check.Path)
		}
	}
}
