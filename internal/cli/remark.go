package cli

import (
	"context"
	"strings"

	"github.com/record/record/internal/cli/taskpage"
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
		deed, said := taskpage.Deed(r), r.Text+r.Reason
		if r.EndedBy != "" {
			deed += ", " + r.Status
		}
		if r.Handoff != nil {
			said = "next: " + r.Handoff.Next
		}
		rows = append(rows, []string{"  " + r.ID, r.Actor, clip(deed), strings.TrimSpace(said + "  " + r.Source + r.Link)})
	}
	a.table(rows)
}
