package agents

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func ShowAgreement(ctx context.Context, a *app.App, l *ledger.Ledger, id string) error {
	g, err := l.GetAgreement(ctx, id)
	if err != nil {
		return err
	}
	return printAgreement(a, g, l.Actor())
}

func agreeShowCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use: "show AGREEMENT", Short: "Show an agreement and its commitments", Example: "  record agree show g16", Args: cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.Agreements())),
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			return ShowAgreement(ctx, a, l, args[0])
		}),
	}
}

func printAgreement(a *app.App, g ledger.Agreement, reader string) error {
	return a.Answer(g, func() {
		a.Fields("agreement", g.ID, "status", g.Status, "version", fmt.Sprintf("%d, by %s", g.Version, g.Author), "parties", app.Listed(g.Parties),
			"accepted", app.Listed(g.Accepted), "awaiting", app.Listed(g.Awaiting), "declined by", g.DeclinedBy, "reason", g.Reason,
			"window", fmt.Sprintf("until %s, then %s", app.Moment(g.Expires), g.OnLeaseExpiry), "branch", g.TargetBranch)
		a.Printf("\n")
		a.Quote(g.Text)
		app.Section(a, "commitments", g.Commitments, commitmentRow)
		if p := g.InForce; p != nil {
			app.Section(a, fmt.Sprintf("version %d, which all accepted, is %s (window until %s)", p.Version, p.Status, app.Moment(p.Expires)), p.Commitments, commitmentRow)
		}
		if slices.Contains(g.Awaiting, reader) {
			a.Advise("it awaits your own yes: record agree accept %s --version %d", g.ID, g.Version)
		}
	})
}

func commitmentRow(m ledger.Commitment) []string {
	standing := m.Status
	switch {
	case m.Commit != "" && m.DeliveredBy != "":
		standing += fmt.Sprintf(" as %.12s by %s", m.Commit, m.DeliveredBy)
	case len(m.WaitingOn) > 0:
		standing += ", waits for " + app.Listed(m.WaitingOn)
	case m.Need == "" && len(m.DependsOn) > 0:
		standing += ", after " + app.Listed(m.DependsOn)
	}
	if m.Commit != "" && m.DeliveredBy == "" {
		standing += fmt.Sprintf(", allows the earlier commit %.12s", m.Commit)
	}
	if len(m.Marks) > 0 {
		standing += ", " + app.Listed(m.Marks)
	}
	if m.Recovered {
		standing += ", open to anyone"
	}
	return []string{strings.TrimSpace(m.ID + " " + m.Need), m.Owner, standing, m.Text}
}

func agreeListCommand(a *app.App) *cobra.Command {
	var req ledger.ListAgreementsRequest
	command := &cobra.Command{Use: "list", Short: "List agreements, newest first", Example: "  record agree list --party bo", Args: cobra.NoArgs}
	command.Flags().StringVar(&req.Party, "party", "", "only those of this `actor`")
	limit := param.LimitFlag(a, command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		req.Limit = limit()
		agreements, err := l.ListAgreements(ctx, req)
		if err != nil {
			return err
		}
		return app.AnswerTable(a, agreements, "no agreements to list", []string{"ID", "VERSION", "STATUS", "PARTIES", "TEXT"}, func(g ledger.Agreement) []string {
			return []string{g.ID, fmt.Sprint(g.Version), g.Status, app.Clip(app.Listed(g.Parties)), app.Clip(g.Text)}
		})
	})
	return command
}
