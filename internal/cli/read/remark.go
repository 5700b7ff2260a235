package read

import (
	"context"
	"strings"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/describe"
	"github.com/record/record/internal/cli/taskpage"
	"github.com/record/record/ledger"
)

func showRemark(ctx context.Context, a *app.App, l *ledger.Ledger, id string) error {
	r, err := l.GetRemark(ctx, id)
	if err != nil {
		return err
	}
	return a.Answer(r, func() {
		var ended string
		if r.EndedBy != "" {
			ended = app.Moment(r.Ended) + " by " + r.EndedBy
		}
		a.Fields(r.Word, r.ID, "status", r.Status, "need", r.Need, "artifact", r.Artifact, "said", app.Moment(r.Time)+" by "+r.Actor,
			"text", r.Text, "link", r.Link, "reason", r.Reason, "source", r.Source, "related", app.Listed(r.Related), "ended", ended, "because", r.EndReason)
		describe.Handoff(a, r.Handoff)
	})
}

func printRemarks(a *app.App, remarks []ledger.Remark) {
	if len(remarks) == 0 {
		return
	}
	a.Printf("\nremarks:\n")
	var rows [][]string
	for _, r := range remarks {
		deed, said := taskpage.Deed(r), r.Text+r.Reason
		if r.EndedBy != "" {
			deed += ", " + r.Status
		}
		if r.Handoff != nil {
			said = "next: " + r.Handoff.Next
		}
		rows = append(rows, []string{"  " + r.ID, r.Actor, app.Clip(deed), strings.TrimSpace(said + "  " + r.Source + r.Link)})
	}
	a.Table(rows)
}
