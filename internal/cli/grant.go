package cli

import "github.com/record/record/ledger"

func (a *app) printGrant(g ledger.Grant) error {
	return a.answer(g, func() {
		a.fields(append([]string{"claim", g.ID, "need", g.Need, "kind", g.Kind, "subject", g.Subject, "build on", listed(g.Parents),
			"token", g.Token, "expires", moment(g.Expires)}, claimBudget(g.Claim)...)...)
		a.printAttempts("earlier attempts", g.Attempts)
		a.printHandoff(g.Handoff)
		_ = a.stdout.Flush()
		var cost string
		if g.Mission != "" {
			cost = " --cost AMOUNT"
		}
		a.hint("when you are done: record submit FILE --need %s --token %s%s", g.Need, g.Token, cost)
	})
}

func (a *app) printAttempts(title string, claims []ledger.Claim) {
	if len(claims) == 0 {
		return
	}
	a.printf("\n%s:\n", title)
	var rows [][]string
	for _, k := range claims {
		rows = append(rows, []string{"  " + k.ID, k.Actor, k.Status, clip(listed(k.Artifacts)), k.Reason})
	}
	a.table(rows)
}
