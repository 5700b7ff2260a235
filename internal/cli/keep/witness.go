package keep

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func Witness(a *app.App) *cobra.Command {
	return app.Family("witness", "Have other parties cosign the ledger's checkpoints", witnessAddCommand(a), witnessListCommand(a), witnessRemoveCommand(a))
}

func witnessAddCommand(a *app.App) *cobra.Command {
	var options ledger.SignOptions
	command := &cobra.Command{
		Use:   "add URL KEY",
		Short: "Ask a witness to cosign from now on",
		Long: `Add a C2SP witness, by its URL and its public key or a file that holds the key. From then on the
commands checkpoint, prove and release collect its cosignature, and serve does so on a timer.

A witness dates each checkpoint, and cosigns only one that extends the last that it saw. Its
operator must first register the origin and the public key that this command prints.`,
		Example: `  record witness add https://witness.example.org "$WITNESS_KEY"`,
		Args:    cobra.ExactArgs(2),
	}
	param.KeyFlag(command, &options.KeyFile)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		w, err := l.AddWitness(ctx, args[0], app.KeyOrFile(args[1]), options)
		return a.AnswerUnless(err, w, func() {
			a.Printf("added the witness %s at %s\norigin: %s\npublic key: %s\n", w.Name, w.URL, w.Origin, w.PublicKey)
			a.Advise("once its operator has registered that origin and key, run: record checkpoint")
		})
	})
	return command
}

func witnessListCommand(a *app.App) *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List your witnesses, and what each last cosigned", Example: "  record witness list", Args: cobra.NoArgs}
	limit := param.LimitFlag(a, command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		all, err := l.ListWitnesses(ctx)
		if err != nil {
			return err
		}
		list := ledger.List[ledger.Witness]{Items: all}
		if most := limit(); most > 0 && len(all) > most {
			list.Items, list.Cut = all[:most], true
		}
		heading := []string{"NAME", "URL", "LAST COSIGNED", "KEY"}
		return app.AnswerTable(a, list, "you have no witness for this ledger; add one with: record witness add URL KEY", heading, func(w ledger.Witness) []string {
			last := "nothing yet"
			if w.Size > 0 {
				last = fmt.Sprintf("%s at %s", app.Counted(w.Size, "event"), app.Moment(w.Time))
			}
			return []string{w.Name, w.URL, last, w.Key}
		})
	})
	return command
}

func witnessRemoveCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:     "remove NAME|URL|KEY",
		Short:   "Stop asking a witness, and keep what it cosigned",
		Example: "  record witness remove https://witness.example.org",
		Args:    cobra.ExactArgs(1),
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			w, err := l.RemoveWitness(ctx, args[0])
			return a.AnswerUnless(err, w, func() { a.Printf("removed the witness %s\n", w.Name) })
		}),
	}
}
