package cli

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/workspace/gitdir"
	"github.com/record/record/ledger"
)

func init() { register(groupKeep, initCommand) }

func initCommand(a *app) *cobra.Command {
	var settings ledger.Settings
	command := &cobra.Command{
		Use:   "init",
		Short: "Make a ledger",
		Long: `Make a ledger: where --ledger or RECORD_LEDGER says, else in git's common directory, where all
worktrees share it, else in ./.record. A ledger that is there already is left as it is.

Given a postgres:// URL, it makes the tables in the schema record, or in the one that ?schema=
names.`,
		Example: "  record init\n  record init --ledger ../survey --pressure novelty\n  record init --ledger postgres://ana@db.example.org/survey",
		Args:    cobra.NoArgs,
	}
	command.Flags().StringVar(&settings.Pressure, "pressure", "", "the `order` of needs: urgency or novelty (default urgency)")
	suggest(command, "pressure", "urgency", "novelty")
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx := command.Context()
		options, err := a.options()
		if err != nil {
			return err
		}
		location := cmp.Or(a.location, os.Getenv("RECORD_LEDGER"), ledger.DefaultLocation("."))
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
			err = usagef("the ledger in %s orders needs by %s, and that cannot change", l.Location(), identity.Pressure)
		}
		if err == nil {
			err = a.printInit(l.Location(), identity, created)
		}
		return a.closeAfter(l, err)
	}
	return command
}

func (a *app) printInit(location string, identity ledger.Identity, created bool) error {
	if worktree, ok := gitdir.Find(location); ok && strings.HasPrefix(location, worktree.Common+string(os.PathSeparator)) {
		defer a.hint("git push and git clone do not carry the ledger. Back it up with: record copy %s BACKUP", location)
		defer a.stdout.Flush()
	}
	return a.answer(struct {
		ledger.Identity
		Ledger  string `json:"ledger"`
		Created bool   `json:"created"`
	}{identity, location, created}, func() {
		if created {
			a.printf("made a ledger in %s\n", location)
		} else {
			a.printf("there is a ledger in %s already, with %s\n", location, counted(identity.Events, "event"))
		}
	})
}
