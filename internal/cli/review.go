package cli

import (
	"github.com/record/record/ledger"
)

// claimBudget gives the names and values of a claim's part in a mission, for fields.
func claimBudget(k ledger.Claim) []string {
	return []string{
		"mission", k.Mission, "deadline", moment(k.Deadline), "reserve", string(k.Reserve), "spent", string(k.Spent),
		"cost", string(k.Cost), "charged", string(k.Charged), "overrun", string(k.Overrun),
	}
}

// printReview prints what was reported with a result, and what the gate has said of it.
func (a *app) printReview(r ledger.Review) {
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
		rows = append(rows, []string{"awaits", listed(r.Awaits)})
	}
	if len(rows) > 0 {
		a.printf("\n")
		a.table(rows)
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
