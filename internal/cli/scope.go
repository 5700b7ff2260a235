package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/agent/checkout"
	"github.com/record/record/ledger"
)

func init() {
	register(groupAgents, func(a *app) *cobra.Command {
		return family("scope", "Say which files you are changing, and see who else is",
			scopeDeclareCommand(a), scopeListCommand(a), scopeCheckCommand(a), scopeReleaseCommand(a))
	})
	shows['s'] = showScope
}

// inCheckout fills in what a request needs from the worktree around the working folder.
func inCheckout(ctx context.Context, l *ledger.Ledger, request any) error {
	c, err := checkout.At(".")
	if err != nil {
		return err
	}
	return c.Complete(ctx, l, request)
}

func nameOverlappingFiles(ctx context.Context, scopes ...ledger.Scope) {
	if c, err := checkout.At("."); err == nil {
		c.NameFiles(ctx, scopes...)
	}
}

func scopeDeclareCommand(a *app) *cobra.Command {
	var req ledger.DeclareScopeRequest
	command := &cobra.Command{
		Use:   "declare --path GLOB... --what TEXT",
		Short: "Say which files you are changing, and why",
		Long: `Declare a scope. Overlap blocks nothing: you are told of it here, and the other actor by mail.

Paths start at the top of the worktree, and need not exist. * stays within a name, ** spans folders,
and a folder stands for all that is in it. Quote them, so that the shell leaves them alone.
Declaring the same paths again renews the scope under a new id.`,
		Example: `  record scope declare --path 'src/auth/**' --not '**/*_test.go' --what "rename the session type"
  record scope declare --path src/auth/session.go --what "only this now" --supersedes s16`,
	}
	flags := command.Flags()
	flags.StringArrayVar(&req.Paths, "path", nil, "a `glob` of the files that you are changing; repeatable")
	flags.StringArrayVar(&req.Not, "not", nil, "a `glob` of the files that you leave alone; repeatable")
	flags.StringVar(&req.What, "what", "", "what you are changing, as others will be told")
	need := needFlag(command, "end the scope when your claim on this `need` ends")
	flags.StringVar(&req.Supersedes, "supersedes", "", "a `scope` of yours that this one replaces")
	flags.Var(durationValue{&req.Lease}, "lease", "how long it lasts unless a hook keeps it alive (default 30m)")
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		if len(args) > 0 && len(req.Not) > 0 {
			return usagef("%s could belong to --path or to --not; give each glob its own flag, in quotes", args[0])
		}
		req.Paths, req.Need = append(req.Paths, args...), need()
		if err := inCheckout(ctx, l, &req); err != nil {
			return err
		}
		s, err := l.DeclareScope(ctx, req)
		if err != nil {
			return err
		}
		return a.printDeclared(ctx, s, len(s.Overlaps) > 0)
	})
	return command
}

func showScope(ctx context.Context, a *app, l *ledger.Ledger, id string) error {
	s, err := l.GetScope(ctx, id)
	if err != nil {
		return err
	}
	return a.printDeclared(ctx, s, false)
}

func (a *app) printDeclared(ctx context.Context, s ledger.Scope, advise bool) error {
	nameOverlappingFiles(ctx, s)
	return a.answer(s, func() {
		a.fields("scope", s.ID, "status", s.Status, "actor", s.Actor, "what", s.What, "paths", listed(s.Paths), "not", listed(s.Not),
			"need", s.Need, "supersedes", s.Supersedes, "superseded by", s.SupersededBy, "expires", moment(s.Expires))
		for _, o := range s.Overlaps {
			a.printf("\noverlaps %s of %s, in %s\n  who is changing %s: %s\n", o.Scope, o.Actor, overlapFiles(o), listed(o.Paths), o.What)
		}
		if advise {
			a.advise("both stand. Narrow yours with --supersedes %s, or settle it with record ask or record agree propose", s.ID)
		}
	})
}

func overlapFiles(o ledger.Overlap) string {
	if len(o.Files) == 0 && o.Example != "" {
		return "files such as " + o.Example
	}
	return cmp.Or(listed(o.Files), listed(o.Paths))
}

func scopeReleaseCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "release [SCOPE...]", Short: "Give up some of your scopes, or all of them", Example: "  record scope release s16",
		ValidArgsFunction: a.completeArgs(idOf(ownScopes)),
		RunE: a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			released, err := l.ReleaseScopes(ctx, ledger.ReleaseScopesRequest{IDs: args})
			if err != nil {
				return err
			}
			return a.answer(released, func() {
				for _, s := range released {
					a.printf("released %s: %s\n", s.ID, scopePaths(s))
				}
				if len(released) == 0 {
					a.hint("%s has no active scope", l.Actor())
				}
			})
		}),
	}
}
