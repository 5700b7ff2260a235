package foreign_test

import (
	"fmt"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/importers"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/ledger"
)

// history has the imported datasets raw → clean → report, of which raw is vetoed, and some local work.
type history struct{ raw, clean, report, local ledger.Artifact }

func begin(t *testing.T) (l *ledgertest.Ledger, h history) {
	l = ledgertest.New(t)
	var text string
	for i, pair := range [][2]string{{"raw", "clean"}, {"clean", "report"}} {
		text += fmt.Sprintf(`{"eventType":"COMPLETE","eventTime":"2026-03-01T10:0%d:00Z","run":{"runId":"%[1]d"},"job":{"name":"j"},"inputs":[{"name":%q}],"outputs":[{"name":%q}]}`, i, pair[0], pair[1])
	}
	events, err := importers.ReadEvents("events", []byte(text))
	ledgertest.Check(t, err)
	_, err = importers.Apply(t.Context(), l.Ledger, events, func(int, int) {})
	ledgertest.Check(t, err)
	for name, a := range map[string]*ledger.Artifact{"raw": &h.raw, "clean": &h.clean, "report": &h.report} {
		*a, err = l.GetArtifact(t.Context(), name)
		ledgertest.Check(t, err)
	}
	h.local = l.Fulfil(l.Take(l.Post("local")), "text")
	_, err = l.By("ben").Veto(t.Context(), ledger.RemarkRequest{Artifact: h.raw.ID, Reason: "wrong", Source: "the audit"})
	ledgertest.Check(t, err)
	return l, h
}

func TestVerifyRefusesWhatTheRulesWould(t *testing.T) {
	link := func(child string, add ...string) rules.Body { return foreign.ParentsLinked{Child: child, Add: add} }
	drop := func(child, parent string) rules.Body {
		return foreign.ParentsLinked{Child: child, Drop: []string{parent}}
	}
	report := func(need string, r foreign.Report) rules.Body {
		return foreign.RunReported{Need: need, Reports: []foreign.Report{r}}
	}
	const time = "2026-03-01T10:00:00.000000000Z"
	for _, c := range []struct {
		fault string
		body  func(history) rules.Body
	}{
		{"must add or drop", func(h history) rules.Body { return link(h.report.ID) }},
		{"only what was imported gains", func(h history) rules.Body { return link(h.local.ID, h.raw.ID) }},
		{"only what was imported gains", func(h history) rules.Body { return link("", h.raw.ID) }},
		{"only a list loses", func(h history) rules.Body { return drop(h.report.ID, h.clean.ID) }},
		{"not imported from the same tool", func(h history) rules.Body { return link(h.report.ID, h.local.ID) }},
		{"its own ancestor", func(h history) rules.Body { return link(h.raw.ID, h.report.ID) }},
		{"its own ancestor", func(h history) rules.Body { return link(h.clean.Inputs, h.clean.ID) }},
		{"its own ancestor", func(h history) rules.Body { return link(h.clean.Need, h.report.ID) }},
		{"listed twice", func(h history) rules.Body { return link(h.report.Inputs, h.clean.ID) }},
		{"listed twice", func(h history) rules.Body { return link(h.report.ID, h.clean.ID) }},
		{"one parent at most", func(h history) rules.Body { return link(h.report.Need, h.clean.ID, h.raw.ID) }},
		{"no artifact", func(h history) rules.Body { return link(h.report.ID, h.clean.Need) }},
		{"stays an input", func(h history) rules.Body { return drop(h.clean.Inputs, h.raw.ID) }},
		{"stays an input", func(h history) rules.Body { return drop(h.report.Inputs, h.clean.ID) }},
		{"does not list each", func(h history) rules.Body { return drop(h.report.Inputs, h.local.ID) }},
		{"not the need of an imported job", func(h history) rules.Body { return foreign.RunReported{Need: h.local.Need} }},
		{"must be spelled", func(h history) rules.Body {
			return report(h.clean.Need, foreign.Report{Phase: "START", Time: "2026-03-01"})
		}},
		{"no phase", func(h history) rules.Body { return report(h.clean.Need, foreign.Report{Phase: "BEGIN", Time: time}) }},
		{"must have a name", func(h history) rules.Body {
			return report(h.clean.Need, foreign.Report{Phase: "START", Time: time, Inputs: []foreign.Name{{}}})
		}},
		{"another name", func(history) rules.Body { return foreign.DatasetAliased{} }},
	} {
		l, h := begin(t)
		l.Forge(c.body(h))
		l.WantFault(c.fault)
	}
}

func TestLocalWorkTakesNoLateOutput(t *testing.T) {
	l := ledgertest.New(t)
	grant := l.Take(l.Post("local"))
	a := l.Fulfil(grant, "text")
	late := work.ArtifactSubmitted{Status: work.Accepted, Late: true}
	late.Need, late.Claim, late.TokenHash, late.Content = a.Need, a.Claim, work.HashToken(grant.Token), a.Content
	l.Forge(late)
	l.WantFault("only an imported job's fulfilled claim")
}
