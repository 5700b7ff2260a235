package files

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/text/shellword"
	"github.com/record/record/ledger"
)

func Diff(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:   "diff A B",
		Short: "Say why two versions differ",
		Long: `Say why two versions differ: which inputs, command, variables or commit. Name each by its id, its
digest or its path. record history lists the ids of a path's versions.`,
		Example:           "  record diff a4 report.pdf",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: complete.Args(a, complete.Result, complete.Result),
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			ids, err := a.ResolveAll(ctx, l, args)
			if err != nil {
				return err
			}
			d, err := pipeline.Compare(ctx, (*op.Handle)(l), ids[0], ids[1])
			return a.AnswerUnless(err, d, func() { printDiff(a, d) })
		}),
	}
}

func printDiff(a *app.App, d pipeline.Diff) {
	const none = "(none)"
	a.Printf("%s and %s have %s bytes\n", d.A, d.B, map[bool]string{true: "the same", false: "different"}[d.Same])
	var rows [][]string
	for _, input := range d.Inputs[:min(len(d.Inputs), param.RowsOnScreen)] {
		rows = append(rows, []string{"input", input.Path, cmp.Or(input.A, none) + " → " + cmp.Or(input.B, none)})
	}
	if more := len(d.Inputs) - len(rows); more > 0 {
		rows = append(rows, []string{"input", "and " + app.Counted(more, "other")})
	}
	value := func(set *string) string {
		if set == nil {
			return none
		}
		return shellword.Quote(*set)
	}
	for _, variable := range d.Variables {
		rows = append(rows, []string{"variable", variable.Name, value(variable.A) + " → " + value(variable.B)})
	}
	for i, pair := range []*pipeline.Pair{d.Command, d.Folder, d.Commit} {
		if pair != nil {
			rows = append(rows, []string{[]string{"command", "folder", "commit"}[i], d.A, cmp.Or(pair.A, none)}, []string{"", d.B, cmp.Or(pair.B, none)})
		}
	}
	a.Table(rows)
	switch {
	case d.Unknown != "":
		a.Printf("the commands cannot be compared: %s\n", d.Unknown)
	case d.Same || d.Explained():
	case d.Steps.A == "" || d.Steps.B == "":
		a.Printf("they were not both made by a step, so the ledger cannot say why\n")
	case d.Steps.A == d.Steps.B:
		a.Printf("they are two outputs of one step\n")
	default:
		a.Printf("nothing on record differs, so the command is not deterministic, or it reads something that was not recorded\n")
	}
}
