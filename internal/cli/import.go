package cli

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/importers"
	"github.com/record/record/internal/importers/source"
	"github.com/record/record/ledger"
)

func init() { register(groupAudit, importCommand) }

const importWarningsShown = 20

type importReport struct {
	Format string `json:"format"`
	ledger.Imported
	Warnings []string `json:"warnings"`
}

func importCommand(a *app) *cobra.Command {
	var options importers.Options
	command := &cobra.Command{
		Use:   "import PATH",
		Short: "Bring in a ScienceClaw run or store, or OpenLineage events",
		Long: `Import a ScienceClaw run export, ScienceClaw live stores, or OpenLineage events (a folder, a JSON
array or JSON Lines, in any order). The format is told from the files.

All of PATH is checked before anything is written. Importing it again adds only what is new.`,
		Example:           "  record import runs/fiber-network\n  record import ~/.scienceclaw/artifacts\n  record import events.jsonl",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeArgs(aPath),
	}
	command.Flags().BoolVar(&options.KeepMismatched, "keep-mismatched", false, "import an artifact whose content_hash is wrong with a note, instead of refusing")
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		p, err := importers.Read(args[0], options)
		if _, malformed := errors.AsType[*source.Error](err); malformed {
			return usagef("%v; nothing was imported", err)
		}
		if err != nil {
			return err
		}
		defer p.Close()
		added, err := importers.Apply(ctx, l, p, func(done, total int) { a.progress.update("importing", int64(done), int64(total)) })
		if err != nil {
			return err
		}
		report := importReport{p.Format, added, p.Warnings}
		a.warnOfImport(report)
		return a.answer(report, func() { a.printImport(args[0], report) })
	})
	return command
}

func (a *app) warnOfImport(report importReport) {
	var lines []string
	inChainOrder := func(x, y string) int { return cmp.Or(len(x)-len(y), cmp.Compare(x[1:], y[1:])) }
	for _, id := range slices.SortedFunc(maps.Keys(report.MissingParents), inChainOrder) {
		lines = append(lines, id+" has a missing parent, which is kept as a note: "+clip(report.MissingParents[id]))
	}
	lines = append(lines, report.Warnings...)
	for _, line := range lines[:min(len(lines), importWarningsShown)] {
		a.hint("warning: %s", line)
	}
	if more := len(lines) - importWarningsShown; more > 0 {
		a.hint("and %s; --json lists them all", counted(more, "more warning"))
	}
}

func (a *app) printImport(path string, r importReport) {
	if r.Events == 0 {
		a.printf("nothing new in %s\n", path)
		return
	}
	a.printf("imported %s, %s, %s, %s and %s\n", counted(r.Artifacts, "artifact"), counted(r.ParentLinks, "parent link"),
		counted(r.Needs, "need"), counted(r.Claims, "claim"), counted(r.FailedAttempts, "failed attempt"))
	if r.NeedsMade+r.ClaimsMade > 0 {
		a.printf("made %s and %s for artifacts that had none\n", counted(r.NeedsMade, "need"), counted(r.ClaimsMade, "claim"))
	}
}
