package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/amount"
	"github.com/record/record/ledger"
)

func init() { register(groupMissions, spendCommand) }

func spendCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "spend AMOUNT --token TOKEN",
		Short: "Draw on a claim's reservation",
		Long: `Draw on the part of a mission's budget that a claim reserved. Ask before you spend: past the
reservation or the deadline, the exit code is 4 and nothing is drawn.`,
		Example: `  record spend --token "$RECORD_TOKEN" 2.5 && ./call-the-model`,
		Args:    cobra.ExactArgs(1),
	}
	token := tokenFlag(command)
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		k, err := l.Spend(ctx, ledger.SpendRequest{Token: token(), Amount: ledger.Amount(args[0])})
		if err != nil {
			return err
		}
		return a.answer(k, func() { a.printf("%s has spent %s of %s\n", k.ID, k.Spent, k.Reserve) })
	})
	return command
}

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

// amountValue is a flag for an exact decimal.
type amountValue struct{ a *ledger.Amount }

func (amountValue) Type() string     { return "amount" }
func (v amountValue) String() string { return string(*v.a) }

func (v amountValue) Set(text string) error {
	parsed, err := amount.Parse(text)
	*v.a = ledger.Amount(parsed)
	return err
}

// findingsValue is a flag for TEXT=EVIDENCE.
type findingsValue struct{ findings *[]ledger.Finding }

func (findingsValue) Type() string   { return "TEXT=EVIDENCE" }
func (findingsValue) String() string { return "" }

// Set splits at the last = that is not inside a URL, so that both "n=5=a12" and a URL with a query
// read as they were meant. A finding without evidence is for the gate to judge.
func (v findingsValue) Set(text string) error {
	f := ledger.Finding{Text: text}
	at := strings.LastIndex(text, "=")
	word := strings.LastIndexAny(text[:max(at, 0)], " \t") + 1
	if url := strings.Index(text[word:], "://"); url >= 0 && strings.Contains(text[:word+url], "=") {
		at = strings.LastIndex(text[:word+url], "=")
	}
	if at >= 0 {
		f = ledger.Finding{Text: text[:at], Evidence: strings.TrimSpace(text[at+1:])}
	}
	if f.Text = strings.TrimSpace(f.Text); f.Text == "" {
		return errors.New("the finding says nothing; write TEXT=EVIDENCE")
	}
	*v.findings = append(*v.findings, f)
	return nil
}
