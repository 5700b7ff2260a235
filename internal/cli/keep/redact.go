package keep

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func Redact(a *app.App) *cobra.Command {
	var req ledger.RedactRequest
	command := &cobra.Command{
		Use:   "redact ID --reason REASON",
		Short: "Erase an artifact's bytes for good, on the record",
		Long: `Erase an artifact's bytes for good, such as a leaked secret, and record that. ID is an artifact, a
digest or a file that has the bytes. Every record of those bytes is affected, and is listed.

The records stay, with their names, answers and digests: an event's text is never erased. The ledger
refuses those bytes from then on, and the next record copy erases them from a backup.
Leave the secret out of the reason.`,
		Example:           `  record redact a4 --reason "holds an API key"`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Result),
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
			if req.ID, err = a.DigestOrID(ctx, l, args[0]); err != nil {
				return err
			}
			r, err := l.Redact(ctx, req)
			return a.AnswerUnless(err, r, func() {
				a.Printf("erased %s, by event %d\n", r.Digest, r.Seq)
				a.Fields("records", app.Listed(r.Artifacts))
			})
		}),
	}
	param.ReasonFlag(command, &req.Reason)
	_ = command.MarkFlagRequired("reason")
	return command
}
