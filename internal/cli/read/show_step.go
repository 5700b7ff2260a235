package read

import (
	"cmp"
	"context"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/ledger"
)

func showStep(ctx context.Context, a *app.App, l *ledger.Ledger, id string) error {
	step, err := l.GetStep(ctx, id)
	return a.AnswerUnless(err, step, func() {
		r, _ := pipeline.ReadRecipe(ctx, (*op.Handle)(l), step.Command) // it may have been erased
		a.Fields(withAttrs(step.Attrs, "step", step.ID, "status", step.Status, "command", r.Line(), "folder", r.Folder, "need", step.Need, "claim", step.Claim,
			"started", app.Moment(step.Time)+" by "+step.Actor, "changed meanwhile", app.Listed(step.Changed))...)
		for i, files := range [][]ledger.StepFile{step.Inputs, step.Outputs} {
			shown := files[:min(len(files), param.RowsOnScreen)]
			app.Section(a, []string{"inputs", "outputs"}[i], shown, func(f ledger.StepFile) []string { return []string{f.ID, cmp.Or(f.Path, f.Name)} })
			if more := len(files) - len(shown); more > 0 {
				a.Printf("  and %d more, which --json lists\n", more)
			}
		}
	})
}
