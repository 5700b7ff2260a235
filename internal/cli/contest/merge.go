package contest

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/describe"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func Merge(a *app.App) *cobra.Command {
	var req ledger.MergeRequest
	var with string
	command := &cobra.Command{
		Use:   "merge A B",
		Short: "Make one result of two",
		Long: `Make a result with A and B as its parents. If they are rival results of a contested need, it takes
their place there.

JSON objects merge by key against their common ancestor. Where both changed a key, the conflict is
named, nothing is written and the exit code is 4. Merge anything else yourself, and give --with or
--answer.`,
		Example:           "  record merge a13 a15\n  record merge a13 a15 --with combined.csv",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: complete.Args(a, complete.Result, complete.Result),
	}
	flags := command.Flags()
	flags.Var(param.Text(&with), "with", "the `file` that you merged them into; - is stdin")
	flags.Var(param.Text(&req.Base), "base", "the `artifact` to compare both with (default: their common ancestor)")
	param.ReasonFlag(command, &req.Reason)
	param.AnswerFlags(command, &req.Answer, &req.Source, &req.Vintage)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		sides, err := app.ResolveAll(ctx, l, args)
		if err == nil && req.Base != "" {
			req.Base, err = app.Resolve(ctx, l, req.Base)
		}
		if err != nil {
			return err
		}
		if req.A, req.B = sides[0], sides[1]; with != "" {
			files, err := app.FilesOf([]string{with})
			if err != nil {
				return err
			}
			req.With = &files[0]
		}
		f, err := l.Merge(ctx, req)
		if err != nil {
			return err
		}
		return a.Answer(f, func() {
			a.Printf("%s merges %s and %s for %s: %s\n", f.ID, f.Parents[0], f.Parents[1], f.Need, describe.ArtifactStanding(f))
		})
	})
	return command
}
