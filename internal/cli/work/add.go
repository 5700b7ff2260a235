package work

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func Add(a *app.App) *cobra.Command {
	var req ledger.AddRequest
	command := &cobra.Command{
		Use:   "add FILE... --for SUBJECT",
		Short: "Record finished work in one step",
		Long:  "Post a need, claim it and submit files for it, all at once, for someone working alone. - is stdin.",
		Example: `  record add counts.csv --for "wells by district"
  record add plot.png --for "the main figure" --parent raw.csv`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Path),
	}
	flags := command.Flags()
	flags.StringVar(&req.Subject, "for", "", "the `subject`: what the files are for")
	param.AlsoSpelled(command, "for", "subject")
	flags.StringVar(&req.Kind, "kind", "work", "the `kind` of the need")
	param.ParentFlag(command, &req.Parents, "")
	param.TypeFlag(command, &req.Type)
	_ = command.MarkFlagRequired("for")
	command.RunE = submitFiles(a, &req.Files, &req.Parents, func(ctx context.Context, l *ledger.Ledger) (ledger.Submission, error) {
		return l.Add(ctx, req)
	})
	return command
}
