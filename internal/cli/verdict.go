package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/ledger"
)

func init() {
	register(groupContest, confirmCommand)
	register(groupContest, disputeCommand)
	register(groupContest, vetoCommand)
	register(groupContest, unvetoCommand)
}

func confirmCommand(a *app) *cobra.Command {
	return a.verdictCommand((*ledger.Ledger).Confirm, "confirmed", &cobra.Command{
		Use:     "confirm ARTIFACT --source SOURCE",
		Short:   "Agree with another actor's result",
		Long:    "Say that you checked another actor's result against your own source, and agree. It replaces any\nearlier verdict of yours on that result.",
		Example: "  record confirm a4 --source https://example.org/census/t1",
	})
}

func disputeCommand(a *app) *cobra.Command {
	return a.verdictCommand((*ledger.Ledger).Dispute, "disputed", &cobra.Command{
		Use:     "dispute ARTIFACT --source SOURCE",
		Short:   "Disagree with another actor's result",
		Long:    "Say that you checked another actor's result against your own source, and disagree. It stays disputed\nuntil you confirm it or a resolution picks it.",
		Example: `  record dispute a4 --source https://example.org/census/t2 --reason "the table says 415"`,
	})
}

func vetoCommand(a *app) *cobra.Command {
	return a.verdictCommand((*ledger.Ledger).Veto, "vetoed", &cobra.Command{
		Use:     "veto ARTIFACT --reason REASON --source SOURCE",
		Short:   "Veto an artifact, and taint what is built on it",
		Long:    "Veto an artifact. Everything derived from it, now or later, is marked tainted. Only you or a\nresolution can lift the veto; see record unveto.",
		Example: `  record veto a4 --reason "the table was withdrawn" --source https://example.org/errata`,
	})
}

func (a *app) verdictCommand(give func(*ledger.Ledger, context.Context, ledger.RemarkRequest) (ledger.Remark, error), done string, command *cobra.Command) *cobra.Command {
	var req ledger.RemarkRequest
	command.Args, command.ValidArgsFunction = cobra.ExactArgs(1), a.completeArgs(aResult)
	command.Flags().StringVar(&req.Source, "source", "", "the `source` that you checked it against, such as a URL")
	reasonFlag(command, &req.Reason)
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		if req.Artifact, err = resolve(ctx, l, args[0]); err != nil {
			return err
		}
		r, err := give(l, ctx, req)
		if err != nil {
			return err
		}
		return a.answer(r, func() { a.printf("%s is %s by %s (%s)\n", r.Artifact, done, r.Actor, r.ID) })
	})
	return command
}

func unvetoCommand(a *app) *cobra.Command {
	var req ledger.UnvetoRequest
	command := &cobra.Command{
		Use:               "unveto ARTIFACT",
		Short:             "Lift your own veto",
		Example:           `  record unveto a4 --reason "the erratum is about another table"`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeArgs(idOrPathOf(artifacts.namedBy("artifact.vetoed", "vetoed"))),
	}
	reasonFlag(command, &req.Reason)
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		if req.Artifact, err = resolve(ctx, l, args[0]); err != nil {
			return err
		}
		r, err := l.Unveto(ctx, req)
		if err != nil {
			return err
		}
		return a.answer(r, func() { a.printf("the veto on %s by %s is lifted\n", r.Artifact, r.Actor) })
	})
	return command
}
