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

func Fork(a *app.App) *cobra.Command {
	var req ledger.ForkRequest
	command := &cobra.Command{
		Use:               "fork ARTIFACT --subject SUBJECT...",
		Short:             "Open competing lines of work from an artifact",
		Long:              "Post one need for each subject. Their results are built on the artifact unless they say otherwise.\nUnder the token of a mission's claim, the needs join that mission.",
		Example:           `  record fork a4 --subject "linear fit" --subject "spline fit"`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Result, complete.NoWord),
	}
	flags := command.Flags()
	flags.StringArrayVar(&req.Subjects, "subject", nil, "the `subject` of a line of work; repeatable")
	flags.StringVar(&req.Kind, "kind", "", "their `kind`: the skill that they take (default: that of the artifact's need)")
	flags.Var(param.Count(&req.Urgency), "urgency", "how urgent they are, from 1 to 5 (default: that of the artifact's need)")
	token := param.TokenFlag(command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		if len(req.Subjects) == 0 {
			return app.Usagef("give a --subject for each line of work")
		}
		req.Subjects, req.Token = append(req.Subjects, args[1:]...), token()
		if req.Artifact, err = a.Resolve(ctx, l, args[0]); err != nil {
			return err
		}
		needs, err := l.Fork(ctx, req)
		return a.AnswerUnless(err, needs, func() {
			var rows [][]string
			for _, n := range needs {
				rows = append(rows, []string{n.ID, app.Clip(n.Kind), app.Clip(n.Subject)})
			}
			a.Table(rows)
		})
	})
	return command
}

func Prune(a *app.App) *cobra.Command {
	var req ledger.PruneRequest
	command := &cobra.Command{
		Use:               "prune ARTIFACT --reason REASON",
		Short:             "Mark a dead branch",
		Long:              "Mark an artifact as a dead branch, along with every artifact whose parents are all pruned. They are\ngreyed in graphs and left out of releases, and they are kept.",
		Example:           `  record prune a7 --reason "the spline overfits"`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Result),
	}
	param.ReasonFlag(command, &req.Reason)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		if req.Artifact, err = a.Resolve(ctx, l, args[0]); err != nil {
			return err
		}
		f, err := l.Prune(ctx, req)
		return a.AnswerUnless(err, f, func() { a.Printf("%s is pruned\n", f.ID) })
	})
	return command
}

func Graft(a *app.App) *cobra.Command {
	var req ledger.GraftRequest
	command := &cobra.Command{
		Use:               "graft ARTIFACT --onto PARENT --reason REASON",
		Short:             "Record the same bytes under another parent",
		Long:              "Record an artifact's bytes again, under a new need and with another parent. The graft is linked to\nits original, and keeps its vetoes, disputes and contest.",
		Example:           `  record graft a7 --onto a13 --reason "the correction leaves this figure unchanged"`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Result),
	}
	command.Flags().StringVar(&req.Onto, "onto", "", "the `artifact` that is the new parent, by id, digest or path")
	param.ReasonFlag(command, &req.Reason)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		if req.Onto == "" {
			return app.Usagef("name the new parent with --onto")
		}
		ids, err := a.ResolveAll(ctx, l, []string{args[0], req.Onto})
		if err != nil {
			return err
		}
		req.Artifact, req.Onto = ids[0], ids[1]
		f, err := l.Graft(ctx, req)
		return a.AnswerUnless(err, f, func() { a.Printf("%s is %s grafted onto %s\n", f.ID, f.Original, app.Listed(f.Parents)) })
	})
	return command
}

func Merge(a *app.App) *cobra.Command {
	var req ledger.MergeRequest
	var with string
	command := &cobra.Command{
		Use:   "merge A B",
		Short: "Make one result of two",
		Long: `Make a result with A and B as its parents. If they are rival results of a contested need, a third
voice's merge takes their place there. A party's merge is one more rival, until the others pick it.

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
		sides, err := a.ResolveAll(ctx, l, args)
		if err == nil && req.Base != "" {
			req.Base, err = a.Resolve(ctx, l, req.Base)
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
		return a.AnswerUnless(err, f, func() {
			a.Printf("%s merges %s and %s for %s: %s\n", f.ID, f.Parents[0], f.Parents[1], f.Need, describe.ArtifactStanding(f))
			describe.Rivalry(a, f)
		})
	})
	return command
}
