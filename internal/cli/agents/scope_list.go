package agents

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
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
