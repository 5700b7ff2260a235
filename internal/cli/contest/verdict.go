// Package contest has the commands that contest results and reshape work.
package contest

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func Confirm(a *app.App) *cobra.Command {
	return verdictCommand(a, (*ledger.Ledger).Confirm, "confirmed", &cobra.Command{
		Use:     "confirm ARTIFACT --source SOURCE",
		Short:   "Agree with another actor's result",
		Long:    "Say that you checked another actor's result against your own source, and agree. It replaces any\nearlier verdict of yours on that result.",
		Example: "  record confirm a4 --source https://example.org/census/t1",
	})
}

func Dispute(a *app.App) *cobra.Command {
	return verdictCommand(a, (*ledger.Ledger).Dispute, "disputed", &cobra.Command{
		Use:     "dispute ARTIFACT --source SOURCE",
		Short:   "Disagree with another actor's result",
		Long:    "Say that you checked another actor's result against your own source, and disagree. It stays disputed\nuntil you confirm it or a resolution picks it.",
		Example: `  record dispute a4 --source https://example.org/census/t2 --reason "the table says 415"`,
	})
}

func Veto(a *app.App) *cobra.Command {
	return verdictCommand(a, (*ledger.Ledger).Veto, "vetoed", &cobra.Command{
		Use:     "veto ARTIFACT --reason REASON --source SOURCE",
		Short:   "Veto an artifact, and taint what is built on it",
		Long:    "Veto an artifact. The veto follows its answer or its bytes, within its need or path and through\ncopies. Everything derived from it, now or later, is marked tainted. Only you or a resolution can\nlift the veto; see record unveto.",
		Example: `  record veto a4 --reason "the table was withdrawn" --source https://example.org/errata`,
	})
}

func verdictCommand(a *app.App, give func(*ledger.Ledger, context.Context, ledger.RemarkRequest) (ledger.Remark, error), done string, command *cobra.Command) *cobra.Command {
	var req ledger.RemarkRequest
	command.Args, command.ValidArgsFunction = cobra.ExactArgs(1), complete.Args(a, complete.Result)
	command.Flags().StringVar(&req.Source, "source", "", "the `source` that you checked it against, such as a URL")
	param.ReasonFlag(command, &req.Reason)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		if req.Artifact, err = a.Resolve(ctx, l, args[0]); err != nil {
			return err
		}
		r, err := give(l, ctx, req)
		return a.AnswerUnless(err, r, func() { a.Printf("%s is %s by %s (%s)\n", r.Artifact, done, r.Actor, r.ID) })
	})
	return command
}

func Unveto(a *app.App) *cobra.Command {
	var req ledger.UnvetoRequest
	command := &cobra.Command{
		Use:               "unveto ARTIFACT",
		Short:             "Lift your own veto",
		Example:           `  record unveto a4 --reason "the erratum is about another table"`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOrPathOf(complete.Artifacts.NamedBy("artifact.vetoed", "vetoed"))),
	}
	param.ReasonFlag(command, &req.Reason)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		if req.Artifact, err = a.Resolve(ctx, l, args[0]); err != nil {
			return err
		}
		r, err := l.Unveto(ctx, req)
		return a.AnswerUnless(err, r, func() { a.Printf("the veto on %s by %s is lifted\n", r.Artifact, r.Actor) })
	})
	return command
}

func Resolve(a *app.App) *cobra.Command {
	var req ledger.ResolveRequest
	command := &cobra.Command{
		Use:   "resolve NEED --pick ARTIFACT --reason REASON",
		Short: "Pick the result that stands",
		Long: `Settle a need that is contested, or whose result is vetoed or disputed. The pick stands, and the
vetoes and disputes on it are lifted. Other results are kept as superseded.

You cannot pick a result that you produced or replicated, unless all the results are yours and
nobody objects to one. If you are a party to the contest, you give up your own results, and those
of the other parties stay.`,
		Example:           `  record resolve n11 --pick a15 --reason "it uses the revised table"`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.Needs("contested", "vetoed", "fulfilled"))),
	}
	command.Flags().StringVar(&req.Pick, "pick", "", "the `artifact` that stands, by id, digest or path")
	param.ReasonFlag(command, &req.Reason)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		if req.Need = args[0]; req.Pick != "" {
			if req.Pick, err = a.Resolve(ctx, l, req.Pick); err != nil {
				return err
			}
		}
		n, err := l.Resolve(ctx, req)
		return a.AnswerUnless(err, n, func() {
			a.Printf("%s is %s by %s\n", n.ID, n.Status, app.Listed(n.Results))
			if slices.Contains(n.Marks, "contested") {
				a.Hint("a party gives up only its own results; the other parties, or a third voice, can settle the rest")
			}
		})
	})
	return command
}
