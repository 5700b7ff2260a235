// Package due records what time alone has decided, for the writes that care.
package due

import (
	"fmt"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/mail"
)

const (
	settledAtOnce = 32
	escalatedFor  = 24 * time.Hour
)

// SettleDue records what time alone has decided. There is no daemon, so writes that care do it.
func SettleDue(w op.Writing) error {
	for _, id := range mail.Due(&w.View, settledAtOnce) {
		if err := w.Emit(mail.QuestionDefaulted{Question: id}); err != nil {
			return err
		}
	}
	return SettleAgreements(w)
}

// SettleAgreements applies the terms of the agreements whose window has closed.
func SettleAgreements(w op.Writing) error {
	for _, due := range agreement.Overdue(&w.View, settledAtOnce) {
		g, _ := agreement.Stored(&w.View, due.Agreement)
		g = g.At(&w.View)
		p := g.Offer
		if due.Version == g.Bound.Number {
			p = g.Bound
		}
		if err := SettleVersion(w, g, p); err != nil {
			return err
		}
	}
	return nil
}

func SettleVersion(w op.Writing, g agreement.Agreement, p agreement.Version) error {
	if p.Status == agreement.Completed {
		return w.Emit(agreement.Completion{Agreement: g.ID})
	}
	if err := w.Emit(agreement.Lapse{Agreement: g.ID, Version: p.Number}); err != nil {
		return err
	}
	what, effect := "with work undelivered", map[string]string{
		agreement.Recover:  "Anyone may now deliver what is left.",
		agreement.Release:  "What is left is withdrawn.",
		agreement.Escalate: "What is left stays with its owners.",
	}[p.OnLeaseExpiry]
	if p.Needs == nil {
		what, effect = "before all had accepted it", "That version binds nobody."
	}
	lapse := fmt.Sprintf("The window of %s (version %d, %.100q) lapsed %s.", g.ID, p.Number, p.Text, what)
	if p.OnLeaseExpiry == agreement.Escalate {
		if err := w.Emit(mail.QuestionAsked{To: records.Human, About: g.ID, Text: lapse + " How should its parties go on?", Default: effect, By: w.Now.Add(escalatedFor)}); err != nil {
			return err
		}
	}
	return TellParties(w, g, "", "%s %s For a new window: record agree amend %s --window 2h", lapse, effect, g.ID)
}

// TellParties sends mail about an agreement to all its parties but one.
func TellParties(w op.Writing, g agreement.Agreement, except, format string, args ...any) error {
	for _, party := range g.Parties {
		if party == except {
			continue
		}
		if err := w.Emit(mail.Sent{To: party, About: g.ID, Text: fmt.Sprintf(format, args...)}); err != nil {
			return err
		}
	}
	return nil
}
