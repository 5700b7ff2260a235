package audit

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/importers"
	"github.com/record/record/internal/importers/dvc"
	"github.com/record/record/internal/importers/source"
	"github.com/record/record/ledger"
)

const importWarningsShown = 20

type importReport struct {
	Format string `json:"format"`
	ledger.Imported
	Warnings []string         `json:"warnings"`
	Differs  []dvc.Difference `json:"differs,omitzero"`
}

func Import(a *app.App) *cobra.Command {
	var options importers.Options
	command := &cobra.Command{
		Use:   "import PATH",
		Short: "Bring in a DVC project, OpenLineage events, or a ScienceClaw run or store",
		Long: `Import the stages of a dvc.lock, OpenLineage events (a folder, a JSON array or JSON Lines, in any
order), a ScienceClaw run export or ScienceClaw live stores. The format is told from the files.
For a dvc.lock, the workspace's files are checked against it, and those that differ are listed.

All of PATH is checked before anything is written. Importing it again adds only what is new.`,
		Example:           "  record import runs/fiber-network\n  record import ~/.scienceclaw/artifacts\n  record import events.jsonl",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Path),
	}
	command.Flags().BoolVar(&options.KeepMismatched, "keep-mismatched", false, "import an artifact whose content_hash is wrong with a note, instead of refusing")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		p, differs, err := readImport(ctx, a, l, args[0], options)
		if _, malformed := errors.AsType[*source.Error](err); malformed {
			return app.Usagef("%v; nothing was imported", err)
		}
		if err != nil {
			return err
		}
		defer p.Close()
		added, err := importers.Apply(ctx, l, p, func(done, total int) { a.Progress.Update("importing", int64(done), int64(total)) })
		if err != nil {
			return err
		}
		report := importReport{p.Format, added, p.Warnings, differs}
		warnOfImport(a, report)
		return a.Answer(report, func() {
			printImport(a, args[0], report)
			printDifferences(a, differs)
		})
	})
	return command
}

func readImport(ctx context.Context, a *app.App, l *ledger.Ledger, path string, options importers.Options) (*importers.Source, []dvc.Difference, error) {
	lock, isProject := importers.LockIn(path)
	if !isProject {
		s, err := importers.Read(path, options)
		return s, nil, err
	}
	survey, err := a.Survey(l)
	if err == nil {
		err = survey.Space.Require()
	}
	if err != nil {
		return nil, nil, err
	}
	return importers.ReadProject(ctx, survey.Space, lock)
}

func printDifferences(a *app.App, differs []dvc.Difference) {
	if differs != nil && len(differs) == 0 {
		a.Printf("the workspace's files are as the lock says\n")
	} else if differs != nil {
		a.Printf("the workspace differs from the lock at %s:\n", app.Counted(len(differs), "path"))
	}
	for _, d := range differs[:min(len(differs), importWarningsShown)] {
		a.Printf("  %-8s  %s\n", d.State, d.Path)
	}
	if more := len(differs) - importWarningsShown; more > 0 {
		a.Printf("  and %d more; --json lists them all\n", more)
	}
}

func warnOfImport(a *app.App, report importReport) {
	var lines []string
	inChainOrder := func(x, y string) int { return cmp.Or(len(x)-len(y), cmp.Compare(x[1:], y[1:])) }
	for _, id := range slices.SortedFunc(maps.Keys(report.MissingParents), inChainOrder) {
		lines = append(lines, id+" has a missing parent, which is kept as a note: "+app.Clip(report.MissingParents[id]))
	}
	lines = append(lines, report.Warnings...)
	for _, line := range lines[:min(len(lines), importWarningsShown)] {
		a.Hint("warning: %s", line)
	}
	if more := len(lines) - importWarningsShown; more > 0 {
		a.Hint("and %s; --json lists them all", app.Counted(more, "more warning"))
	}
}

func printImport(a *app.App, path string, r importReport) {
	if r.Events == 0 {
		a.Printf("nothing new in %s\n", path)
		return
	}
	if r.Artifacts+r.ParentLinks+r.Needs+r.Claims+r.FailedAttempts+r.NeedsMade+r.ClaimsMade == 0 {
		a.Printf("nothing new in %s for the lineage so far; what it reports is kept\n", path)
		return
	}
	a.Printf("imported %s, %s, %s, %s and %s\n", app.Counted(r.Artifacts, "artifact"), app.Counted(r.ParentLinks, "parent link"),
		app.Counted(r.Needs, "need"), app.Counted(r.Claims, "claim"), app.Counted(r.FailedAttempts, "failed attempt"))
	if r.NeedsMade+r.ClaimsMade > 0 {
		a.Printf("made %s and %s for artifacts that had none\n", app.Counted(r.NeedsMade, "need"), app.Counted(r.ClaimsMade, "claim"))
	}
}
