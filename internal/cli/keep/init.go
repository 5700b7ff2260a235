// Package keep has the commands that make, serve, copy and mend a ledger.
package keep

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/workspace/gitdir"
	"github.com/record/record/ledger"
)

func Init(a *app.App) *cobra.Command {
	var settings ledger.Settings
	var signed bool
	command := &cobra.Command{
		Use:   "init",
		Short: "Make a ledger",
		Long: `Make a ledger: where --ledger or RECORD_LEDGER says, else in git's common directory, where all
worktrees share it, else in ./.record. A ledger that is there already is left as it is.

Given a postgres:// URL, it makes the tables in the schema record, or in the one that ?schema=
names. With --signed it then does what record trust init does.

With --objects, the files' bytes go to a bucket that you have made. The store and the credentials
come from AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and the other usual variables, and are never stored.`,
		Example: "  record init\n  record init --signed\n  record init --ledger ../survey --pressure novelty\n  record init --ledger postgres://ana@db.example.org/survey",
		Args:    cobra.NoArgs,
	}
	command.Flags().StringVar(&settings.Pressure, "pressure", "", "the `order` of needs: urgency or novelty (default urgency)")
	command.Flags().BoolVar(&signed, "signed", false, "let only granted keys write, with yours as the root")
	command.Flags().Var(param.Text(&settings.Objects), "objects", "keep the objects at this `url`, s3://BUCKET/PREFIX")
	complete.Suggest(command, "pressure", "urgency", "novelty")
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx := command.Context()
		options, err := a.Options()
		if err != nil {
			return err
		}
		location := cmp.Or(a.Location, os.Getenv("RECORD_LEDGER"), op.DefaultLocation("."))
		l, err := ledger.Init(ctx, location, settings, options)
		created := err == nil
		if ledger.Code(err) == "exists" {
			l, err = ledger.Open(ctx, location, options)
		}
		if err != nil {
			return err
		}
		identity, err := l.Identity(ctx)
		if err == nil && settings.Pressure != "" && !strings.EqualFold(settings.Pressure, identity.Pressure) {
			err = app.Usagef("the ledger in %s orders needs by %s, and that cannot change", l.Location(), identity.Pressure)
		}
		var root ledger.TrustRoot
		if err == nil && signed {
			if root, err = l.InitTrust(ctx); err == nil {
				identity, err = l.Identity(ctx)
			}
		}
		if err == nil {
			err = printInit(a, l.Location(), identity, created, root)
		}
		return a.CloseAfter(l, err)
	}
	return command
}

func printInit(a *app.App, location string, identity ledger.Identity, created bool, root ledger.TrustRoot) error {
	if worktree, ok := gitdir.Find(location); ok && strings.HasPrefix(location, worktree.Common+string(os.PathSeparator)) {
		defer a.Hint("git push and git clone do not carry the ledger. Back it up with: record copy %s BACKUP", location)
		defer a.Stdout.Flush()
	}
	return a.Answer(struct {
		ledger.Identity
		Ledger      string `json:"ledger"`
		Created     bool   `json:"created"`
		PublicKey   string `json:"public_key,omitzero"`
		RecoveryKey string `json:"recovery_key,omitzero"`
	}{identity, location, created, string(root.PublicKey), root.RecoveryKey}, func() {
		if created {
			a.Printf("made a ledger in %s\n", location)
		} else {
			a.Printf("there is a ledger in %s already, with %s\n", location, app.Counted(identity.Events, "event"))
		}
		if root.PublicKey != "" {
			printRoot(a, root)
		}
	})
}
