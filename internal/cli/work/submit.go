package work

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func Submit(a *app.App) *cobra.Command {
	var req ledger.SubmitRequest
	command := &cobra.Command{
		Use:   "submit [FILE...] --need NEED --token TOKEN",
		Short: "Hand in a result or a failure",
		Long: `Submit files under a claim; - is stdin. Files that are submitted together are accepted together.
A failure or a short answer needs no file.

Work whose claim has lapsed or ended is kept as lease-lost, and the exit code is 4. Submitting the
same again is safe: it gets the first answer.

A result for a mission's need is pending until it passes the mission's gate.`,
		Example: `  record submit counts.csv --need n9 --token "$TOKEN"
  record submit --need n9 --token "$TOKEN" --failed "the source is offline"
  record submit --need n9 --token "$TOKEN" --answer 412 --source https://example.org --vintage 2026`,
		ValidArgsFunction: complete.Args(a, complete.Path),
	}
	need, token := param.NeedFlag(command, "the claimed `need`"), param.TokenFlag(command)
	flags := command.Flags()
	param.ParentFlag(command, &req.Parents, " (default: the need's parent, and the results that it waited for)")
	param.TypeFlag(command, &req.Type)
	flags.BoolVar(&req.Partial, "partial", false, "keep the claim: more is to come")
	flags.Var(param.Text(&req.Failed), "failed", "record a failed attempt with this `reason`, and reopen the need")
	param.AnswerFlags(command, &req.Answer, &req.Source, &req.Vintage)
	flags.Var(param.Time(&req.Fetched), "fetched", "when the source was read (default: now)")
	flags.Var(findingsValue{&req.Findings}, "finding", "something that the result asserts, and what it rests on; repeatable")
	param.CostFlag(command, &req.Cost)
	command.RunE = submitFiles(a, &req.Files, &req.Parents, func(ctx context.Context, l *ledger.Ledger) (ledger.Submission, error) {
		req.Need, req.Token = need(), token()
		return l.Submit(ctx, req)
	})
	return command
}
