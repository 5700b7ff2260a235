package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/record/record/ledger"
)

func scopeListCommand(a *app) *cobra.Command {
	var req ledger.ListScopesRequest
	command := &cobra.Command{Use: "list", Short: "List the active scopes", Example: "  record scope list", Args: cobra.NoArgs}
	command.Flags().BoolVar(&req.All, "all", false, "also list those that lapsed or ended")
	limit := a.limitFlag(command)
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		req.Limit = limit()
		scopes, err := l.ListScopes(ctx, req)
		if err != nil {
			return err
		}
		if a.json {
			nameOverlappingFiles(ctx, scopes.Items...)
		}
		return answerList(a, scopes, func() {
			rows := [][]string{{"ID", "STATUS", "ACTOR", "PATHS", "OVERLAPS", "WHAT"}}
			for _, s := range scopes.Items {
				var others []string
				for _, o := range s.Overlaps {
					others = append(others, o.Scope)
				}
				rows = append(rows, []string{s.ID, s.Status, clip(s.Actor), clip(scopePaths(s)), clip(listed(others)), clip(s.What)})
			}
			a.tableOr(rows, "no scopes to list")
		})
	})
	return command
}

func scopePaths(s ledger.Scope) string {
	if len(s.Not) > 0 {
		return fmt.Sprintf("%s, not %s", listed(s.Paths), listed(s.Not))
	}
	return listed(s.Paths)
}

// tableOr prints a table that has more than its header, and otherwise a hint.
func (a *app) tableOr(rows [][]string, nothing string) {
	if len(rows) == 1 {
		a.hint("%s", nothing)
		return
	}
	a.table(rows)
}

func scopeCheckCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "check PATH...", Short: "Say whose scopes some files are in",
		Example: "  record scope check src/auth/session.go", Args: cobra.MinimumNArgs(1),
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

func scopeReleaseCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "release [SCOPE...]", Short: "Give up some of your scopes, or all of them", Example: "  record scope release s7",
		RunE: a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			released, err := l.ReleaseScopes(ctx, ledger.ReleaseScopesRequest{IDs: args})
			if err != nil {
				return err
			}
			return a.answer(released, func() {
				for _, s := range released {
					a.printf("released %s: %s\n", s.ID, scopePaths(s))
				}
				if len(released) == 0 {
					a.hint("%s has no active scope", l.Actor())
				}
			})
		}),
	}
}
