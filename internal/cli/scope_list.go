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
		return answerTable(a, scopes, "no scopes to list", []string{"ID", "STATUS", "ACTOR", "PATHS", "OVERLAPS", "WHAT"}, func(s ledger.Scope) []string {
			var others []string
			for _, o := range s.Overlaps {
				others = append(others, o.Scope)
			}
			return []string{s.ID, s.Status, clip(s.Actor), clip(scopePaths(s)), clip(listed(others)), clip(s.What)}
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
