package cli

import (
	"context"
	"encoding/csv"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/termtext"
	"github.com/record/record/ledger"
)

func init() { register(groupAudit, impactCommand) }

func impactCommand(a *app) *cobra.Command {
	var (
		req    ledger.ImpactRequest
		format string
		asCSV  bool
	)
	command := &cobra.Command{
		Use:   "impact ID",
		Short: "List everything that was built on an artifact",
		Long: `List every artifact that was built on one, nearest first, and the unfinished needs that will be.
Name it by id, by digest or by a file with its bytes. A digest or a file covers every record of
those bytes.`,
		Example: "  record impact raw.csv\n  record impact a4 --format csv > affected.csv",
		Args:    cobra.ExactArgs(1),
	}
	flags := command.Flags()
	flags.StringVar(&format, "format", "text", "text, json or csv")
	flags.BoolVar(&asCSV, "csv", false, "the same as --format csv")
	flags.Var(countValue{&req.Down}, "down", "follow at most this many steps")
	flags.IntVar(&req.Limit, "limit", 0, "the most rows to show (default: all)")
	command.MarkFlagsMutuallyExclusive("format", "csv")
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		switch format = squeeze(format); format {
		case "text", "json", "csv":
			a.json, asCSV = a.json || format == "json", asCSV || format == "csv"
		default:
			return usagef("%q is not a format of impact: use text, json or csv", format)
		}
		if a.json && asCSV {
			return usagef("ask for JSON or for CSV, not both")
		}
		if req.ID, err = digestOrID(args[0]); err != nil {
			return err
		}
		list, err := l.Impact(ctx, req)
		if err != nil {
			return namingFile(args[0], req.ID, err)
		}
		if asCSV {
			err = a.printImpactCSV(list.Items)
		} else {
			err = a.answer(list.Items, func() { a.printImpact(args[0], list.Items) })
		}
		if list.Cut {
			a.advise("the list was cut at %d; for all of it, leave out --limit and --down", len(list.Items))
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
