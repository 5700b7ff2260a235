package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/ledger"
)

func scopeCheckCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "check PATH...", Short: "Say whose scopes some files are in",
		Example: "  record scope check src/auth/session.go", Args: cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeArgs(aPath),
	}
	withCode := command.Flags().Bool("exit-code", false, "exit with 3 if a file is in another actor's scope")
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		req := ledger.CheckPathsRequest{Paths: args}
		if err := inCheckout(ctx, l, &req); err != nil {
			return err
		}
		checks, err := l.CheckPaths(ctx, req)
		if err == nil {
			err = a.answer(checks, func() { a.printPathChecks(checks) })
		}
		for _, check := range checks {
			if err == nil && *withCode && len(check.Overlaps) > 0 {
				return exitCode(exitCodes[ledger.Unavailable])
			}
		}
		return err
	})
	return command
}

func (a *app) printPathChecks(checks []ledger.PathCheck) {
	for _, check := range checks {
		for _, o := range check.Overlaps {
			a.printf("%s: in %s of %s, until %s: %s\n", check.Path, o.Scope, o.Actor, moment(o.Expires), o.What)
		}
		if len(check.Own) > 0 {
			a.printf("%s: in your own %s\n", check.Path, listed(check.Own))
		} else if len(check.Overlaps) == 0 {
			a.printf("%s: free\n", check.Path)
		}
	}
}
