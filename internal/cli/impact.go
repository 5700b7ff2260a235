package cli

import (
	"context"
	"encoding/csv"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/text/termtext"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

func init() { register(groupAudit, impactCommand) }

func impactCommand(a *app) *cobra.Command {
	var down *int
	command := &cobra.Command{
		Use:   "impact ID",
		Short: "List everything that was built on an artifact",
		Long: `List every artifact that was built on one, nearest first, and the unfinished needs that will be.
Name it by id, by digest or by a file with its bytes. A digest or a file covers every record of
those bytes.`,
		Example:           "  record impact raw.csv\n  record impact a4 --format csv > affected.csv",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeArgs(aNode),
	}
	format, limit := a.formatFlag(command, "csv"), a.limitFlag(command)
	command.Flags().Var(stepsValue{&down}, "down", "how far to follow descendants: a number, or all (default all)")
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		chosen, err := format()
		if err != nil {
			return err
		}
		req := ledger.ImpactRequest{Limit: limit()}
		if down != nil && *down == 0 {
			return usagef("--down 0 would list nothing; give 1 or more, or all")
		} else if down != nil && *down != lineage.All {
			req.Down = *down
		}
		if req.ID, err = digestOrID(args[0]); err != nil {
			return err
		}
		list, err := l.Impact(ctx, req)
		if err != nil {
			return tooLargeFor("follow fewer descendants, as with --down 3", namingFile(args[0], req.ID, err))
		}
		if chosen == "csv" {
			err = a.printImpactCSV(list.Items)
		} else {
			err = a.answer(list.Items, func() { a.printImpact(args[0], list.Items) })
		}
		if list.Cut {
			a.advise("the list was cut at %d; for all of it: --limit 0 --down all", len(list.Items))
		}
		return err
	})
	return command
}

func (a *app) printImpact(subject string, dependents []ledger.Dependent) {
	if len(dependents) == 0 {
		a.printf("nothing was built on %s\n", subject)
		return
	}
	rows := [][]string{{"ID", "DEPTH", "STATUS", "LABEL", "BY", "VIA"}}
	for _, d := range dependents {
		rows = append(rows, []string{d.ID, strconv.Itoa(d.Depth), statusAndMarks(d.Node), clip(d.Label), clip(d.By()), clip(listed(d.Via))})
	}
	a.table(rows)
}

func (a *app) printImpactCSV(dependents []ledger.Dependent) error {
	rows := [][]string{{"id", "kind", "status", "marks", "depth", "via", "label", "type", "actor", "agent", "time", "need", "claim", "digest"}}
	terminal := isTerminal(os.Stdout)
	for _, d := range dependents {
		row := []string{
			d.ID, string(d.Kind), d.Status, strings.Join(d.Names(), " "), strconv.Itoa(d.Depth), strings.Join(d.Via, " "),
			d.Label, d.Type, d.Actor, d.Agent, moment(d.Time), d.Need, d.Claim, d.Digest,
		}
		for i := range row {
			if row[i] = notAFormula(row[i]); terminal {
				row[i] = termtext.Line(row[i])
			}
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(a.stdout).WriteAll(rows)
}

// notAFormula puts an apostrophe before text that a spreadsheet would evaluate.
func notAFormula(cell string) string {
	if start := strings.TrimSpace(cell); start != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(start)[0]) {
		return "'" + cell
	}
	return cell
}
