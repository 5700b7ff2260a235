package audit

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/ledger"
)

func Checkpoint(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "checkpoint",
		Short: "Sign the ledger's size and root, to keep elsewhere",
		Long: `Sign the ledger's size and Merkle root as a C2SP checkpoint, and print the public key. Keep both
where the ledger's writers cannot change them: record verify then exposes a cut tail or a rewrite.

The private key is made on first use, in your configuration folder. A ledger that does not extend
the last checkpoint that this key signed is refused.`,
		Example: "  record checkpoint -o monday.checkpoint",
		Args:    cobra.NoArgs,
	}
	signing := signingFlags(command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		c, err := l.Checkpoint(ctx, signing.SignOptions)
		if err != nil {
			return err
		}
		return printSigned(a, signing.output, c, c.Text, c.PublicKey, "a checkpoint of "+app.Counted(c.Size, "event"), "--checkpoint")
	})
	return command
}
