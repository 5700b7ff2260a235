package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/ledger"
)

func init() { register(groupWork, submitCommand) }

func submitCommand(a *app) *cobra.Command {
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
		ValidArgsFunction: a.completeArgs(aPath),
	}
	need, token := needFlag(command, "the claimed `need`"), tokenFlag(command)
	flags := command.Flags()
	parentFlag(command, &req.Parents, " (default: the need's parent, and the results that it waited for)")
	typeFlag(command, &req.Type)
	flags.BoolVar(&req.Partial, "partial", false, "keep the claim: more is to come")
	flags.Var(textValue{&req.Failed}, "failed", "record a failed attempt with this `reason`, and reopen the need")
	answerFlags(command, &req.Answer, &req.Source, &req.Vintage)
	flags.Var(timeValue{&req.Fetched}, "fetched", "when the source was read (default: now)")
	flags.Var(findingsValue{&req.Findings}, "finding", "something that the result asserts, and what it rests on; repeatable")
	costFlag(command, &req.Cost)
	command.RunE = a.submitFiles(&req.Files, &req.Parents, func(ctx context.Context, l *ledger.Ledger) (ledger.Submission, error) {
		req.Need, req.Token = need(), token()
		return l.Submit(ctx, req)
	})
	return command
}
