package work

import (
	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/describe"
	"github.com/record/record/ledger"
)

func printGrant(a *app.App, g ledger.Grant) error {
	return a.Answer(g, func() {
		a.Fields(append([]string{"claim", g.ID, "need", g.Need, "kind", g.Kind, "subject", g.Subject, "build on", app.Listed(g.Parents),
			"token", g.Token, "expires", app.Moment(g.Expires)}, describe.ClaimBudget(g.Claim)...)...)
		describe.Attempts(a, "earlier attempts", g.Attempts)
		describe.Handoff(a, g.Handoff)
		_ = a.Stdout.Flush()
		var cost string
		if g.Mission != "" {
			cost = " --cost AMOUNT"
		}
		a.Hint("when you are done: record submit FILE --need %s --token %s%s", g.Need, g.Token, cost)
	})
}
