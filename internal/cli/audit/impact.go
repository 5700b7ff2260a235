package audit

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

func Impact(a *app.App) *cobra.Command {
	var down *int
	var column string
	command := &cobra.Command{
		Use:   "impact ID",
		Short: "List everything that was built on an artifact",
		Long: `List every artifact that was built on one, nearest first, and the unfinished needs that will be.
Name it by id, digest or path. A digest covers every record of those bytes, a path each of its
versions that has the current bytes, and the name of an imported dataset all its versions.`,
		Example:           "  record impact raw.csv\n  record impact a4 --format csv > affected.csv",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Node),
	}
	format, limit := param.FormatFlag(a, command, "csv"), param.LimitFlag(a, command)
	command.Flags().Var(stepsValue{&down}, "down", "how far to follow descendants: a number, or all (default all)")
	columnFlag(command, &column)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		chosen, err := format()
		if err != nil {
			return err
		}
		req := ledger.ImpactRequest{Limit: limit()}
		if down != nil && *down == 0 {
			return app.Usagef("--down 0 would list nothing; give 1 or more, or all")
		} else if down != nil && *down != lineage.All {
			req.Down = *down
		}
		if column != "" {
			return impactOfColumn(ctx, a, l, ledger.ColumnsRequest{Dataset: args[0], Column: column, Down: true, Depth: req.Down}, req.Limit, chosen == "csv")
		}
		req.ID, err = a.DigestOrID(ctx, l, args[0])
		if ledger.Code(err) == pipeline.Modified {
			// Whoever has just edited a file wants to know what was built on it before.
			f, _ := a.Version(ctx, l, args[0])
			a.Hint("%s is modified; this is what was built on %s, the version that it replaced", args[0], f.ID)
			req.ID, err = f.ID, nil
		}
		if req.SameBytes = req.ID != args[0]; err != nil {
			return err
		}
		list, err := l.Impact(ctx, req)
		if err != nil {
			return TooLargeFor("follow fewer descendants, as with --down 3", namingFile(ctx, l, args[0], req.ID, err))
		}
		if chosen == "csv" {
			err = printImpactCSV(a, list.Items)
		} else {
			err = a.Answer(list.Items, func() { printImpact(a, args[0], list.Items) })
		}
		if list.Cut {
			a.Advise("the list was cut at %d; for all of it: --limit 0 --down all", len(list.Items))
		}
		return err
	})
	return command
}

func printImpact(a *app.App, subject string, dependents []ledger.Dependent) {
	if len(dependents) == 0 {
		a.Printf("nothing was built on %s\n", subject)
		return
	}
	rows := [][]string{{"ID", "DEPTH", "STATUS", "LABEL", "BY", "VIA"}}
	for _, d := range dependents {
		rows = append(rows, []string{d.ID, strconv.Itoa(d.Depth), statusAndMarks(d.Node), app.Clip(d.Label), app.Clip(d.By()), app.Clip(app.Listed(d.Via))})
	}
	a.Table(rows)
}

func printImpactCSV(a *app.App, dependents []ledger.Dependent) error {
	rows := [][]string{{"id", "kind", "status", "marks", "depth", "via", "label", "type", "actor", "agent", "time", "need", "claim", "digest"}}
	for _, d := range dependents {
		row := []string{
			d.ID, string(d.Kind), d.Status, strings.Join(d.Names(), " "), strconv.Itoa(d.Depth), strings.Join(d.Via, " "),
			d.Label, d.Type, d.Actor, d.Agent, app.Moment(d.Time), d.Need, d.Claim, d.Digest,
		}
		rows = append(rows, row)
	}
	return writeCSV(a, rows)
}

// notAFormula puts an apostrophe before text that a spreadsheet would evaluate.
func notAFormula(cell string) string {
	if start := strings.TrimSpace(cell); start != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(start)[0]) {
		return "'" + cell
	}
	return cell
}
