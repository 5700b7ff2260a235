package keep

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/ledger"
)

// Upgrade makes record upgrade.
func Upgrade(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:   "upgrade",
		Short: "Raise the ledger to the newest format",
		Long: `Raise the ledger to the newest format, by adding one event. Nothing that is stored changes, and
older releases of record cannot use the ledger afterwards. Upgrading again changes nothing.

A ledger in a folder is also raised by its first write. On PostgreSQL, run this once every host has
the new release.`,
		Example: "  record upgrade",
		Args:    cobra.NoArgs,
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			u, err := l.Upgrade(ctx)
			if err != nil {
				return err
			}
			return a.Answer(u, func() {
				if u.Changed {
					a.Printf("upgraded the ledger to format %d\n", u.Format)
				} else {
					a.Printf("the ledger has format %d already\n", u.Format)
				}
			})
		}),
	}
}
