package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/record/record/ledger"
)

func showRemark(ctx context.Context, a *app, l *ledger.Ledger, id string) error {
	r, err := l.GetRemark(ctx, id)
	if err != nil {
		return err
	}
	return a.answer(r, func() {
		var ended string
		if r.EndedBy != "" {
			ended = moment(r.Ended) + " by " + r.EndedBy
		}
		a.fields(r.Word, r.ID, "status", r.Status, "need", r.Need, "artifact", r.Artifact, "said", moment(r.Time)+" by "+r.Actor,
			"text", r.Text, "link", r.Link, "reason", r.Reason, "source", r.Source, "related", listed(r.Related), "ended", ended, "because", r.EndReason)
		a.printHandoff(r.Handoff)
	})
}

func (a *app) printRemarks(remarks []ledger.Remark) {
	if len(remarks) == 0 {
		return
	}
	a.printf("\nremarks:\n")
	var rows [][]string
	for _, r := range remarks {
		word := r.Word
		if r.EndedBy != "" {
			word += ", " + r.Status
		}
		rows = append(rows, []string{"  " + r.ID, r.Actor, word, remarkGist(r)})
	}
	a.table(rows)
}

func remarkGist(r ledger.Remark) string {
	var what string
	switch r.Word {
	case "handoff":
		what = "next: " + r.Handoff.Next
	case "resolve":
		what = "picked " + r.Artifact
	case "fork":
		what = r.Artifact + " into " + listed(r.Related)
	case "graft":
		what = r.Related[0] + " onto " + r.Related[1] + " as " + r.Artifact
	case "merge":
		what = r.Related[0] + " and " + r.Related[1] + " into " + r.Artifact
	}
	parts := []string{what, r.Text, r.Reason, r.Link, r.Source}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}
