package work

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/describe"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/ledger"
)

func Claim(a *app.App) *cobra.Command {
	req := ledger.ClaimRequest{Lease: op.DefaultLease}
	command := &cobra.Command{
		Use:   "claim [NEED]",
		Short: "Take a need under a lease",
		Long: `Claim a need, or the one with the most pressure that fits your skills and waits on nothing.

The token proves the claim. It is shown only now: the ledger keeps nothing but its hash. The exit
code is 3 if there is nothing to claim, or someone else holds the need.

Claiming a mission's need reserves some of its budget. If the only needs that fit are in missions
that have too little left, the exit code is 4, with over-budget.`,
		Example: "  record claim --skill count --lease 30m\n  record claim --skill count --wait 5m\n  record claim n8 --json",
		Args:    cobra.MaximumNArgs(1),
	}
	command.ValidArgsFunction = func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		status := "open"
		if req.Contest {
			status = "fulfilled"
		}
		return complete.Args(a, complete.IDOf(complete.Needs(status)))(command, args, typed)
	}
	flags := command.Flags()
	param.ClaimFlags(command, &req)
	flags.Var(param.Duration(&req.Lease), "lease", "how long the claim lasts unless it is renewed")
	var wait time.Duration
	flags.Var(param.Duration(&wait), "wait", "wait this long for a need that fits, or for the named one to be free")
	flags.BoolVar(&req.Contest, "contest", false, "claim a fulfilled need, to give a result of your own")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		if len(args) == 1 {
			if req.Need = args[0]; req.Need == "" {
				return app.Usagef("the need's id is empty; leave it out to take the best need")
			}
		}
		grant, err := l.ClaimWithin(ctx, req, wait)
		if err != nil {
			return err
		}
		warnOfOwnGate(ctx, a, l, grant)
		return printGrant(a, grant)
	})
	return command
}

// warnOfOwnGate speaks before the work is done and paid for, as its rejection would come after.
func warnOfOwnGate(ctx context.Context, a *app.App, l *ledger.Ledger, g ledger.Grant) {
	if g.Mission == "" {
		return
	}
	m, _ := l.GetMission(ctx, g.Mission) // the claim stands, with or without the warning
	for _, v := range m.Verifiers {
		if v.Actor != "" && rules.VoiceOf(v.Actor) == rules.VoiceOf(g.Actor) {
			a.Hint("warning: %s gives the verdicts of %s in %s, and on a result of its own voice each is a no; run record unclaim --cost 0, and leave the need to others", v.Actor, v.Name, m.ID)
			return
		}
		if v.Builtin == "" && v.Actor == "" && m.Actor == g.Actor {
			a.Hint("warning: %s gives the verdicts of %s in %s, and on its own result each is a no; run record unclaim --cost 0, then claim and submit with --as %[1]s/1", g.Actor, v.Name, m.ID)
			return
		}
	}
}

func printGrant(a *app.App, g ledger.Grant) error {
	return a.Answer(g, func() {
		a.Fields(append([]string{"claim", g.ID, "need", g.Need, "kind", g.Kind, "subject", g.Subject, "build on", app.Listed(g.Parents),
			"token", g.Token, "expires", app.Moment(g.Expires)}, describe.ClaimBudget(g.Claim)...)...)
		describe.Attempts(a, "earlier attempts", g.Attempts)
		describe.Handoff(a, g.Handoff)
		_ = a.Stdout.Flush()
		for _, id := range g.Parents {
			describe.WarnOfMarks(a, id, g.Marked[id])
		}
		var cost string
		if g.Mission != "" {
			cost = " --cost AMOUNT"
		}
		a.Hint("when you are done: record submit FILE --need %s --token %s%s", g.Need, g.Token, cost)
	})
}

func Resume(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:   "resume [NEED|CLAIM]",
		Short: "Get a new token for your own live claim",
		Long: `Carry on after losing a claim's token. The claim gets a new one and the old one is void, so of two
copies of one agent only the last to resume can finish: the other's work is kept as lease-lost.`,
		Example:           "  record resume n9",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.OwnNeeds)),
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			var req ledger.ResumeClaimRequest
			if len(args) == 1 {
				req.ID = args[0]
			}
			grant, err := l.ResumeClaim(ctx, req)
			if err != nil {
				return err
			}
			return printGrant(a, grant)
		}),
	}
}
