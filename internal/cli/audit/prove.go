package audit

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/ledger"
)

func Prove(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "prove ID",
		Short: "Write a small proof that one event is in the ledger",
		Long: `Write a proof that the ledger holds the event which made a thing. Anyone who has your public key can
check it, and an artifact's file against it, with no ledger at hand.

ID is an id, an event's number, a digest or a recorded file. The proof discloses that one event, and
signs a checkpoint as record checkpoint does.`,
		Example:           "  record prove a4 -o a4.tlog-proof",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.AnyThing),
	}
	signing := signingFlags(command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		ref := args[0]
		if strings.Trim(app.Squeeze(ref), "0123456789") != "" {
			if ref, err = app.DigestOrID(ref); err != nil {
				return err
			}
		}
		proof, err := l.Prove(ctx, ref, signing.SignOptions)
		if err != nil {
			return err
		}
		return printSigned(a, signing.output, proof, proof.Text, proof.PublicKey, "a proof of "+proof.ID, "--proof")
	})
	return command
}
