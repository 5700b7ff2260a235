package engine

import (
	"errors"
	"strings"
	"testing"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/work"
)

func keeping(bodies ...rules.Body) Write {
	w := emitting(bodies...)
	w.KeepFormat = true
	return w
}

func TestOnlyAWriteWithNewEventsUpgradesAFolder(t *testing.T) {
	var told []string
	e := newEngine(t, func(c *Config) { c.Notify = func(message string) { told = append(told, message) } })
	check(t, e.Write(t.Context(), emitting(created(1))))

	retried := keeping(need)
	retried.Request = chain.Request{ID: "r1", Digest: chain.Hash{1}}
	check(t, e.Write(t.Context(), retried))
	retried.KeepFormat = false
	check(t, e.Write(t.Context(), retried))
	check(t, e.Write(t.Context(), emitting()))
	unanswered := emitting(need)
	unanswered.Reply = func(*rules.View, []rules.Event) error { return errors.New("no reply") }
	if e.Write(t.Context(), emitting(need, work.NeedPosted{})) == nil || e.Write(t.Context(), unanswered) == nil || len(told) > 0 {
		t.Errorf("a bad write went through, or told of %q", told)
	}
	wantChain(t, e, "need.posted.")

	w := emitting(need, need)
	w.Reply = func(v *rules.View, events []rules.Event) error {
		if v.Format() != rules.Format || len(events) != 2 || events[0].Seq != 4 {
			t.Errorf("the reply saw format %d and %v", v.Format(), events)
		}
		return nil
	}
	check(t, e.Write(t.Context(), w))
	check(t, e.Write(t.Context(), emitting(need)))
	wantChain(t, e, "need.posted. ledger.upgraded. need.posted need.posted. need.posted.")
	if len(told) != 1 || !strings.Contains(told[0], "upgraded") {
		t.Errorf("the engine told of %q", told)
	}
}

func TestAManualUpgradeIsAskedFor(t *testing.T) {
	e := newEngine(t, func(c *Config) { c.ManualUpgrade = true })
	check(t, e.Write(t.Context(), emitting(created(1))))
	if err := e.Write(t.Context(), emitting(need)); !errors.Is(err, chain.ErrNewer) || !strings.Contains(err.Error(), "record upgrade") {
		t.Errorf("got %v", err)
	}
	wantChain(t, e, "")
	check(t, e.Write(t.Context(), keeping(rules.LedgerUpgraded{Format: rules.Format})))
	check(t, e.Write(t.Context(), emitting(need)))
	wantChain(t, e, "ledger.upgraded. need.posted.")
}

func TestASealedLedgerResumesBeforeItIsUpgraded(t *testing.T) {
	e := newEngine(t, func(*Config) {})
	check(t, e.Write(t.Context(), emitting(created(1))))
	check(t, e.Write(t.Context(), keeping(custody.LedgerSealed{To: "there"})))
	if refusal, _ := errors.AsType[*rules.Refusal](e.Write(t.Context(), emitting(need))); refusal == nil || refusal.Code != "sealed" {
		t.Errorf("got %v", refusal)
	}
	check(t, e.Write(t.Context(), keeping(custody.LedgerResumed{At: "there"})))
	check(t, e.Write(t.Context(), emitting(need)))
	wantChain(t, e, "ledger.sealed. ledger.resumed. ledger.upgraded. need.posted.")
}
