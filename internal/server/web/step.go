package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/ledger"
)

type stepPage struct {
	Step    steps.Step `json:"step"` // without its files
	Subject string     `json:"subject"`
	// Line and Folder are all that the page is told of the command object, whose variables may be secret.
	Line       string `json:"line,omitzero"`
	Folder     string `json:"folder,omitzero"`
	Unreadable string `json:"unreadable,omitzero"` // why there is no Line

	Inputs  []stepFile     `json:"inputs"`
	Outputs []stepFile     `json:"outputs"`
	Totals  map[string]int `json:"totals"` // the length of each list before it was cut
}

type stepFile struct {
	steps.File
	Marks []string `json:"marks"`
	Newer string   `json:"newer,omitzero"` // the newest version of its path, if that has other bytes
}

// step gives a step with the start of its inputs and outputs.
func step(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error {
	ctx, handle := r.Context(), (*op.Handle)(l)
	limit, err := limitOf(r)
	if err != nil {
		return err
	}
	var page stepPage
	if page.Step, err = steps.GetStep.Call(ctx, handle, steps.StepRequest{ID: r.URL.Query().Get("id")}); err != nil {
		return err
	}
	need, noNeed := l.GetNeed(ctx, page.Step.Need)
	inputs, noInputs := judged(ctx, handle, page.Step.Inputs)
	outputs, noOutputs := judged(ctx, handle, page.Step.Outputs)
	if err := cmp.Or(noNeed, noInputs, noOutputs); err != nil {
		return err
	}
	page.Subject, page.Inputs, page.Outputs, page.Step.Inputs, page.Step.Outputs = need.Subject, inputs, outputs, nil, nil
	page.Totals = map[string]int{"inputs": cut(&page.Inputs, limit), "outputs": cut(&page.Outputs, limit)}
	if recipe, err := pipeline.ReadRecipe(ctx, handle, page.Step.Command); err != nil {
		page.Unreadable = err.Error()
	} else {
		page.Line, page.Folder = recipe.Line(), recipe.Public(false).Folder
	}
	return reply(w, http.StatusOK, page)
}

// judged puts first the files that are marked, and then those with a newer version, so that no cut hides one.
func judged(ctx context.Context, l *op.Handle, all []steps.File) ([]stepFile, error) {
	ids, held := make([]string, len(all)), make([]steps.Held, len(all))
	for i, f := range all {
		ids[i], held[i] = f.ID, steps.Held{Path: f.Path, Digest: f.Digest}
	}
	standings, noStandings := steps.GetStandings.Call(ctx, l, steps.IDs{IDs: ids})
	matches, noMatches := steps.MatchPaths.Call(ctx, l, steps.MatchRequest{Held: held})
	if err := cmp.Or(noStandings, noMatches); err != nil {
		return nil, err
	}
	var marked, replaced, others []stepFile
	for i, f := range all {
		file, newest := stepFile{File: f, Marks: against(standings[i])}, matches[i].Head.Newest
		if newestFirst(newest.ID, f.ID) < 0 && newest.Digest != f.Digest {
			file.Newer = newest.ID
		}
		switch {
		case len(file.Marks) > 0:
			marked = append(marked, file)
		case file.Newer != "":
			replaced = append(replaced, file)
		default:
			others = append(others, file)
		}
	}
	return slices.Concat(marked, replaced, others), nil
}
