package read

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/text/termtext"
	"github.com/record/record/ledger"
)

func Log(a *app.App) *cobra.Command {
	var req ledger.LogRequest
	command := &cobra.Command{
		Use:     "log",
		Short:   "List the latest events",
		Example: "  record log --limit 10\n  record log --from 1 --json",
		Args:    cobra.NoArgs,
	}
	command.Flags().Uint64Var(&req.From, "from", 0, "start at this `seq`")
	limit := param.LimitFlag(a, command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		req.Limit = limit()
		events, err := l.Log(ctx, req)
		if err != nil {
			return err
		}
		return app.AnswerTable(a, events, "no events to list", []string{"SEQ", "TIME", "ACTOR", "EVENT", "ABOUT"}, func(e ledger.Event) []string {
			return []string{fmt.Sprint(e.Seq), app.Moment(e.Time), app.Clip(e.Actor), e.Type, gist(e)}
		})
	})
	return command
}

// gist picks the members that say most about an event, whatever its type.
func gist(e ledger.Event) string {
	var body map[string]any
	_ = json.Unmarshal(e.Body, &body)
	var parts []string
	for _, name := range []string{"status", "need", "claim", "amount", "artifact", "result", "pick", "veto", "mission", "scope", "agreement", "question", "to", "kind", "name", "subject", "what", "answer", "text", "objective", "reason", "source"} {
		if value, ok := body[name].(string); ok && value != "" {
			parts = append(parts, value)
		}
	}
	if digests, ok := body["digests"].([]any); ok {
		parts = append(parts, app.Counted(len(digests), "object"))
	}
	return termtext.Clip(strings.Join(parts, " · "), 70)
}
