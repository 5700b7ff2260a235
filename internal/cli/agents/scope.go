// Package agents has the commands with which coding agents keep out of each other's way.
package agents

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/agent/checkout"
	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func Scope(a *app.App) *cobra.Command {
	return app.Family("scope", "Say which files you are changing, and see who else is",
		scopeDeclareCommand(a), scopeListCommand(a), scopeCheckCommand(a), scopeReleaseCommand(a))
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

func scopeDeclareCommand(a *app.App) *cobra.Command {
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
	need := param.NeedFlag(command, "end the scope when your claim on this `need` ends")
	flags.StringVar(&req.Supersedes, "supersedes", "", "a `scope` of yours that this one replaces")
	flags.Var(param.Duration(&req.Lease), "lease", "how long it lasts unless a hook keeps it alive (default 30m)")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		if len(args) > 0 && len(req.Not) > 0 {
			return app.Usagef("%s could belong to --path or to --not; give each glob its own flag, in quotes", args[0])
		}
		req.Paths, req.Need = append(req.Paths, args...), need()
		if err := inCheckout(ctx, l, &req); err != nil {
			return err
		}
		s, err := l.DeclareScope(ctx, req)
		if err != nil {
			return err
		}
		return printDeclared(ctx, a, s, len(s.Overlaps) > 0)
	})
	return command
}

func ShowScope(ctx context.Context, a *app.App, l *ledger.Ledger, id string) error {
	s, err := l.GetScope(ctx, id)
	if err != nil {
		return err
	}
	return printDeclared(ctx, a, s, false)
}

func printDeclared(ctx context.Context, a *app.App, s ledger.Scope, advise bool) error {
	nameOverlappingFiles(ctx, s)
	return a.Answer(s, func() {
		a.Fields("scope", s.ID, "status", s.Status, "actor", s.Actor, "what", s.What, "paths", app.Listed(s.Paths), "not", app.Listed(s.Not),
			"need", s.Need, "supersedes", s.Supersedes, "superseded by", s.SupersededBy, "expires", app.Moment(s.Expires))
		for _, o := range s.Overlaps {
			a.Printf("\noverlaps %s of %s, in %s\n  who is changing %s: %s\n", o.Scope, o.Actor, OverlapFiles(o), app.Listed(o.Paths), o.What)
		}
		if advise {
			a.Advise("both stand. Narrow yours with --supersedes %s, or settle it with record ask or record agree propose", s.ID)
		}
	})
}

func OverlapFiles(o ledger.Overlap) string {
	if len(o.Files) == 0 && o.Example != "" {
		return "files such as " + o.Example
	}
	return cmp.Or(app.Listed(o.Files), app.Listed(o.Paths))
}

func scopeReleaseCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use: "release [SCOPE...]", Short: "Give up some of your scopes, or all of them", Example: "  record scope release s16",
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.OwnScopes)),
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			released, err := l.ReleaseScopes(ctx, ledger.ReleaseScopesRequest{IDs: args})
			return a.AnswerUnless(err, released, func() {
				for _, s := range released {
					a.Printf("released %s: %s\n", s.ID, ScopePaths(s))
				}
				if len(released) == 0 {
					a.Hint("%s has no active scope", l.Actor())
				}
			})
		}),
	}
}
