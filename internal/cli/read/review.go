package read

import (
	"github.com/record/record/internal/cli/app"
	"github.com/record/record/ledger"
)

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
