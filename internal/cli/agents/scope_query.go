package agents

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func scopeListCommand(a *app.App) *cobra.Command {
	var req ledger.ListScopesRequest
	command := &cobra.Command{Use: "list", Short: "List the active scopes", Example: "  record scope list", Args: cobra.NoArgs}
	command.Flags().BoolVar(&req.All, "all", false, "also list those that lapsed or ended")
	limit := param.LimitFlag(a, command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		req.Limit = limit()
		scopes, err := l.ListScopes(ctx, req)
		if err != nil {
			return err
		}
		if a.JSON {
			nameOverlappingFiles(ctx, scopes.Items...)
		}
		return app.AnswerTable(a, scopes, "no scopes to list", []string{"ID", "STATUS", "ACTOR", "PATHS", "OVERLAPS", "WHAT"}, func(s ledger.Scope) []string {
			var others []string
			for _, o := range s.Overlaps {
				others = append(others, o.Scope)
			}
			return []string{s.ID, s.Status, app.Clip(s.Actor), app.Clip(ScopePaths(s)), app.Clip(app.Listed(others)), app.Clip(s.What)}
		})
	})
	return command
}

func ScopePaths(s ledger.Scope) string {
	if len(s.Not) > 0 {
		return fmt.Sprintf("%s, not %s", app.Listed(s.Paths), app.Listed(s.Not))
	}
	return app.Listed(s.Paths)
}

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
