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
	return a.AnswerUnless(err, r, func() {
		var ended string
		if r.EndedBy != "" {
			ended = app.Moment(r.Ended) + " by " + r.EndedBy
		}
		a.Fields(r.Word, r.ID, "status", r.Status, "need", r.Need, "artifact", r.Artifact, "said", app.Moment(r.Time)+" by "+r.Actor, "signed", r.Signer.Describe(),
			"text", r.Text, "link", r.Link, "reason", r.Reason, "source", r.Source, "related", app.Listed(r.Related), "ended", ended, "because", r.EndReason)
		describe.Handoff(a, r.Handoff)
	})
}

func printRemarks(a *app.App, remarks []ledger.Remark) {
	app.Section(a, "remarks", remarks, func(r ledger.Remark) []string {
		deed, said := taskpage.Deed(r), r.Text+r.Reason
		if r.EndedBy != "" {
			deed += ", " + r.Status
		}
		if r.Handoff != nil {
			said = "next: " + r.Handoff.Next
		}
		return []string{r.ID, r.Actor, app.Clip(deed), strings.TrimSpace(said + "  " + r.Source + r.Link)}
	})
}

// printReview prints what was reported with a result, and what the gate has said of it.
func printReview(a *app.App, r ledger.Review) {
	var rows [][]string
	if r.Cost != "" {
		rows = append(rows, []string{"cost", string(r.Cost)})
	}
	for _, f := range r.Findings {
		rows = append(rows, []string{"finding", findingText(f)})
	}
	for _, v := range r.Verdicts {
		rows = append(rows, []string{"verdict", verdictText(v)})
		if v.Output.Size > 0 {
			rows = append(rows, []string{"its output", v.Output.Digest.String()})
		}
	}
	if len(r.Awaits) > 0 {
		rows = append(rows, []string{"awaits", app.Listed(r.Awaits)})
	}
	if len(rows) > 0 {
		a.Printf("\n")
		a.Table(rows)
	}
}

func findingText(f ledger.Finding) string {
	if f.Evidence == "" {
		return f.Text + " (no evidence)"
	}
	return f.Text + " (evidence: " + f.Evidence + ")"
}

func verdictText(v ledger.Verdict) string {
	if v.Pass {
		return v.Verifier + ": pass"
	}
	return v.Verifier + ": fail, " + v.Reason
}
