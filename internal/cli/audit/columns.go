package audit

import (
	"context"
	"encoding/csv"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/text/shellword"
	"github.com/record/record/internal/text/termtext"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

func columnFlag(command *cobra.Command, column *string) {
	command.Flags().Var(param.Text(column), "column", "follow only the column with this `name`, of an imported dataset")
}

func followColumn(ctx context.Context, a *app.App, l *ledger.Ledger, req ledger.ColumnsRequest) (ledger.ColumnLineage, error) {
	found, err := l.Columns(ctx, req)
	if len(found.Unknown) > 0 {
		a.Hint("warning: no column lineage is known for %s, so the answer may go on from there", app.Clip(app.Listed(found.Unknown)))
	}
	return found, err
}

func whyColumn(ctx context.Context, a *app.App, l *ledger.Ledger, dataset, column string, asked ledger.LineageRequest) error {
	req := ledger.ColumnsRequest{Dataset: dataset, Column: column}
	if asked.AtSeq != 0 || !asked.AtTime.IsZero() || *asked.Up == 0 {
		return app.Usagef("--column does not go with --at or --up 0; for an earlier version, give its id from: record history %s", shellword.Path(dataset))
	}
	if *asked.Up != lineage.All {
		req.Depth = *asked.Up
	}
	found, err := followColumn(ctx, a, l, req)
	if err != nil {
		return err
	}
	return a.Answer(found, func() { printColumnTree(a, found) })
}

func columnTitle(c ledger.ColumnName) string { return c.Dataset + " · " + c.Column }

func printColumnTree(a *app.App, found ledger.ColumnLineage) {
	type branch struct {
		ledger.TracedColumn
		how string
	}
	from := map[ledger.ColumnName][]branch{}
	for _, c := range append([]ledger.TracedColumn{found.TracedColumn}, found.Columns...) {
		for _, link := range c.Via {
			from[link.ColumnName] = append(from[link.ColumnName], branch{c, link.How})
		}
	}
	told := map[ledger.ColumnName]bool{}
	var tell func(b branch, first, rest string)
	tell = func(b branch, first, rest string) {
		line := strings.TrimSpace(b.ID + " " + columnTitle(b.ColumnName))
		if notes := strings.TrimPrefix(b.how+map[bool]string{true: ", declared"}[b.Declared], ", "); notes != "" {
			line += " [" + notes + "]"
		}
		if told[b.ColumnName] && len(from[b.ColumnName]) > 0 {
			a.Printf("%s%s (see above)\n", first, line)
			return
		}
		a.Printf("%s%s\n", first, line)
		told[b.ColumnName] = true
		for i, next := range from[b.ColumnName] {
			if i < len(from[b.ColumnName])-1 {
				tell(next, rest+"├─ ", rest+"│  ")
			} else {
				tell(next, rest+"└─ ", rest+"   ")
			}
		}
	}
	tell(branch{TracedColumn: found.TracedColumn}, "", "")
}

func impactOfColumn(ctx context.Context, a *app.App, l *ledger.Ledger, req ledger.ColumnsRequest, limit int, asCSV bool) error {
	found, err := followColumn(ctx, a, l, req)
	if err != nil {
		return err
	}
	columns := found.Columns
	if limit > 0 && len(columns) > limit {
		columns = columns[:limit]
		defer a.Advise("the list was cut at %d; for all of it: --limit 0", limit)
	}
	rows := [][]string{{"ID", "DEPTH", "NAMESPACE", "DATASET", "COLUMN", "VIA"}}
	for _, c := range columns {
		var via []string
		for _, link := range c.Via {
			via = append(via, strings.TrimSuffix(columnTitle(link.ColumnName)+" ["+link.How+"]", " []"))
		}
		rows = append(rows, []string{c.ID, strconv.Itoa(c.Depth), c.Namespace, c.Dataset, c.Column, strings.Join(via, ", ")})
	}
	if asCSV {
		rows[0] = strings.Fields(strings.ToLower(strings.Join(rows[0], " ")))
		return writeCSV(a, rows)
	}
	return a.Answer(columns, func() {
		if len(columns) == 0 {
			a.Printf("no column is known to be computed from %s\n", columnTitle(found.ColumnName))
		} else {
			a.Table(rows)
		}
	})
}

// writeCSV keeps each cell text, in a spreadsheet and in a terminal.
func writeCSV(a *app.App, rows [][]string) error {
	terminal := app.IsTerminal(os.Stdout)
	for _, row := range rows {
		for i := range row {
			if row[i] = notAFormula(row[i]); terminal {
				row[i] = termtext.Line(row[i])
			}
		}
	}
	return csv.NewWriter(a.Stdout).WriteAll(rows)
}
