package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/ledger"
)

func init() {
	shows['g'] = func(ctx context.Context, a *app, l *ledger.Ledger, id string) error {
		g, err := l.GetAgreement(ctx, id)
		if err != nil {
			return err
		}
		return a.printAgreement(g, l.Actor())
	}
}

func agreeShowCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "show AGREEMENT", Short: "Show an agreement and its commitments", Example: "  record agree show g16", Args: cobra.ExactArgs(1),
		ValidArgsFunction: a.completeArgs(idOf(agreements())),
		RunE: a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			return shows['g'](ctx, a, l, args[0])
		}),
	}
}

func (a *app) printAgreement(g ledger.Agreement, reader string) error {
	return a.answer(g, func() {
		a.fields("agreement", g.ID, "status", g.Status, "version", fmt.Sprintf("%d, by %s", g.Version, g.Author), "parties", listed(g.Parties),
			"accepted", listed(g.Accepted), "awaiting", listed(g.Awaiting), "declined by", g.DeclinedBy, "reason", g.Reason,
			"window", fmt.Sprintf("until %s, then %s", moment(g.Expires), g.OnLeaseExpiry), "branch", g.TargetBranch)
		a.printf("\n")
		a.quote(g.Text)
		section(a, "commitments", g.Commitments, commitmentRow)
		if p := g.InForce; p != nil {
			section(a, fmt.Sprintf("version %d, which all accepted, is %s (window until %s)", p.Version, p.Status, moment(p.Expires)), p.Commitments, commitmentRow)
		}
		if slices.Contains(g.Awaiting, reader) {
			a.advise("it awaits your own yes: record agree accept %s --version %d", g.ID, g.Version)
		}
	})
}

func commitmentRow(m ledger.Commitment) []string {
	standing := m.Status
	switch {
	case m.Commit != "":
		standing += fmt.Sprintf(" as %.12s by %s", m.Commit, m.DeliveredBy)
	case len(m.WaitingOn) > 0:
		standing += ", waits for " + listed(m.WaitingOn)
	case m.Need == "" && len(m.DependsOn) > 0:
		standing += ", after " + listed(m.DependsOn)
	}
	if m.Recovered {
		standing += ", open to anyone"
	}
	return []string{strings.TrimSpace(m.ID + " " + m.Need), m.Owner, standing, m.Text}
}

func agreeListCommand(a *app) *cobra.Command {
	var req ledger.ListAgreementsRequest
	command := &cobra.Command{Use: "list", Short: "List agreements, newest first", Example: "  record agree list --party bo", Args: cobra.NoArgs}
	command.Flags().StringVar(&req.Party, "party", "", "only those of this `actor`")
	limit := a.limitFlag(command)
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		req.Limit = limit()
		agreements, err := l.ListAgreements(ctx, req)
		if err != nil {
			return err
		}
		return answerTable(a, agreements, "no agreements to list", []string{"ID", "VERSION", "STATUS", "PARTIES", "TEXT"}, func(g ledger.Agreement) []string {
			return []string{g.ID, fmt.Sprint(g.Version), g.Status, clip(listed(g.Parties)), clip(g.Text)}
		})
	})
	return command
}
