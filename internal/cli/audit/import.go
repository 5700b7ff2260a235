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
	"github.com/record/record/internal/importers/source"
	"github.com/record/record/ledger"
)

const importWarningsShown = 20

type importReport struct {
	Format string `json:"format"`
	ledger.Imported
	Warnings []string `json:"warnings"`
}

func Import(a *app.App) *cobra.Command {
	var options importers.Options
	command := &cobra.Command{
		Use:   "import PATH",
		Short: "Bring in a ScienceClaw run or store, or OpenLineage events",
		Long: `Import a ScienceClaw run export, ScienceClaw live stores, or OpenLineage events (a folder, a JSON
array or JSON Lines, in any order). The format is told from the files.

All of PATH is checked before anything is written. Importing it again adds only what is new.`,
		Example:           "  record import runs/fiber-network\n  record import ~/.scienceclaw/artifacts\n  record import events.jsonl",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Path),
	}
	command.Flags().BoolVar(&options.KeepMismatched, "keep-mismatched", false, "import an artifact whose content_hash is wrong with a note, instead of refusing")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		p, err := importers.Read(args[0], options)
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
		report := importReport{p.Format, added, p.Warnings}
		warnOfImport(a, report)
		return a.Answer(report, func() { printImport(a, args[0], report) })
	})
	return command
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
	a.Printf("imported %s, %s, %s, %s and %s\n", app.Counted(r.Artifacts, "artifact"), app.Counted(r.ParentLinks, "parent link"),
		app.Counted(r.Needs, "need"), app.Counted(r.Claims, "claim"), app.Counted(r.FailedAttempts, "failed attempt"))
	if r.NeedsMade+r.ClaimsMade > 0 {
		a.Printf("made %s and %s for artifacts that had none\n", app.Counted(r.NeedsMade, "need"), app.Counted(r.ClaimsMade, "claim"))
	}
}
