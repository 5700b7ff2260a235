package files

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

// mostPulledShown keeps a first pull from filling the screen. --json lists everything.
const mostPulledShown = 20

func Pull(a *app.App) *cobra.Command {
	var options ledger.PullOptions
	command := &cobra.Command{
		Use:   "pull SOURCE [PATH|ID...]",
		Short: "Take finished work, and vetoes, from another ledger",
		Long: `Take finished work with its lineage from a release, or from the ledger in a folder or at a URL.
The default is a release's files, or all of a ledger's accepted work. A path stands for its newest
version there, and an id is one of the source's. Every pull also takes the source's vetoes of the
work that is here, and their lifts.

A pull writes no file of the workspace and runs no command: record restore brings the files. A
source that fails a check is refused whole. A server's key comes from RECORD_SOURCE_KEY.`,
		Example:           "  record pull ../theirs\n  record pull ../theirs survey.csv --ref",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Folder, complete.Path),
	}
	command.Flags().Var(param.Text(&options.Trust), "trust", "the public `key` that is the source's root or signed the release, or a file that holds it")
	command.Flags().BoolVar(&options.Ref, "ref", false, "leave the bytes behind, for a later pull to fetch")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		survey, err := a.Survey(l)
		if err != nil {
			return err
		}
		for _, arg := range args[1:] {
			if letter := app.IDLetter(arg); letter == 'a' || letter == 'n' {
				options.IDs = append(options.IDs, app.Squeeze(arg))
			} else if path, inside := app.PathOf(survey.Space, arg); inside {
				options.Paths = append(options.Paths, path)
			} else {
				return app.Usagef("%q is not in the workspace; name a file by the place that it is to have here", arg)
			}
		}
		options.Trust = app.KeyOrFile(options.Trust)
		done, err := l.Pull(ctx, args[0], options)
		if err != nil {
			return err
		}
		warnOfPull(a, done)
		return a.Answer(done, func() { printPull(a, done) })
	})
	return command
}

func printPull(a *app.App, done ledger.Pulled) {
	if len(done.Artifacts)+len(done.Fetched)+len(done.Vetoes)+len(done.Lifts) == 0 {
		a.Printf("nothing new in %s\n", done.Source)
		return
	}
	a.Printf("pulled %s from %s; %d here already\n", app.Counted(len(done.Artifacts), "artifact"), done.Source, done.Known)
	var rows [][]string
	for _, f := range done.Artifacts[:min(len(done.Artifacts), mostPulledShown)] {
		notes := f.Marks()
		if f.Unstored {
			notes = append(notes, "no bytes")
		}
		rows = append(rows, []string{"  " + f.ID, app.Clip(cmp.Or(f.Path, f.Name)), f.Status, app.Listed(notes)})
	}
	a.Table(rows)
	if more := len(done.Artifacts) - len(rows); more > 0 {
		a.Printf("  and %d more\n", more)
	}
	if len(done.Fetched) > 0 {
		a.Printf("fetched the bytes of %s\n", app.Counted(len(done.Fetched), "artifact"))
	}
	for _, r := range done.Vetoes {
		if r.Status == "standing" {
			a.Printf("%s is vetoed by %s: %s; for what rests on it: record impact %s\n", r.Artifact, r.Actor, r.Reason, r.Artifact)
		}
	}
	for _, r := range done.Lifts {
		a.Printf("the veto %s on %s is lifted\n", r.ID, r.Artifact)
	}
	if !done.Trusted {
		a.Advise("the source is intact, but nothing shows whose it is; --trust KEY demands that")
	}
}

func warnOfPull(a *app.App, done ledger.Pulled) {
	for _, n := range done.Redacted {
		a.Hint("warning: the source has redacted %s (%s); to erase it here too: record redact %s --reason R", cmp.Or(n.Path, n.ID), n.Reason, n.ID)
	}
	for _, n := range done.Doubted {
		a.Hint("warning: %s is %s in the source, and is not marked so here", n.ID, n.Reason)
	}
	for _, n := range done.Unfetched[:min(len(done.Unfetched), mostPulledShown)] {
		a.Hint("warning: the bytes of %s were not fetched: %s", cmp.Or(n.Path, n.ID), n.Reason)
	}
	if more := len(done.Unfetched) - mostPulledShown; more > 0 {
		a.Hint("warning: nor were those of %d more", more)
	}
	if len(done.Gated) > 0 {
		a.Hint("warning: left out %s built on work that has not passed its gate", app.Counted(len(done.Gated), "artifact"))
	}
}
