package work

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func needPostCommand(a *app.App) *cobra.Command {
	req := ledger.PostNeedRequest{Urgency: ledger.DefaultUrgency}
	command := &cobra.Command{
		Use:   "post --kind KIND --subject SUBJECT",
		Short: "Say what is missing, for anyone to claim",
		Long:  "Post a need, and print its id. Under the token of a mission's claim, the need joins that mission.",
		Example: `  record need post --kind count --subject "words in the README"
  record need post --kind plot --subject "words by section" --after n8 --urgency 5`,
		Args: cobra.NoArgs,
	}
	flags := command.Flags()
	flags.StringVar(&req.Kind, "kind", "", "its `kind`: the skill that it takes")
	flags.StringVar(&req.Subject, "subject", "", "its `subject`: what it is about")
	flags.Var(param.Count(&req.Urgency), "urgency", "how urgent it is, from 1 to 5")
	flags.Var(param.Text(&req.Parent), "parent", "the `id`, digest or path of the need or artifact that exposed it")
	flags.StringSliceVar(&req.After, "after", nil, "a `need` that must have a result first; repeatable")
	flags.Var(param.Count(&req.Attempts), "attempts", "failed attempts after which it is parked (default 3, or the mission's)")
	token := param.TokenFlag(command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) (err error) {
		if req.Token = token(); req.Parent != "" {
			if req.Parent, err = app.Resolve(ctx, l, req.Parent); err != nil {
				return err
			}
		}
		n, err := l.PostNeed(ctx, req)
		if err != nil {
			return err
		}
		return printPosted(a, n)
	})
	return command
}

// printPosted prints the bare id, so that a shell can keep it in a variable.
func printPosted(a *app.App, n ledger.Need) error {
	return a.Answer(n, func() {
		a.Printf("%s\n", n.ID)
		if n.SameAs != "" {
			a.Advise("%s has the same kind and subject, and is finished; see: record page %[1]s", n.SameAs)
		}
	})
}
