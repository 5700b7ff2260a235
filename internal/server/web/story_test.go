package web_test

import (
	"flag"
	"os"
	"path/filepath"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

var screenshots = flag.String("screenshots", "", "a `folder` for pictures of every view; overview.png is the manual's")

// A story has the ids of the things that have pages of their own.
type story struct{ need, mission, scope, agreement string }

// tellStory plays two hours of a river survey.
func (p *page) tellStory() (s story) {
	ctx := p.Context()
	at := func(minutesAgo float64) { *p.past = time.Duration(minutesAgo * float64(time.Minute)) }
	post := func(actor, kind, subject string, urgency int, parent string) string {
		return must(p.l.As(actor).PostNeed(ctx, ledger.PostNeedRequest{Kind: kind, Subject: subject, Urgency: urgency, Parent: parent})).ID
	}
	at(125)
	raw := must(p.l.Add(ctx, ledger.AddRequest{Subject: "Gauge readings for 2026", Kind: "fetch", Files: files("readings.csv", "gauge,level\n7,4.2\n")})).Artifacts[0]
	clean := post("ana", "clean", "Remove sensor dropouts from the readings", 4, raw.ID)
	table := p.submit(p.claim("ben", clean, time.Hour), ledger.SubmitRequest{Files: files("clean.csv", "gauge,level\n7,4.20\n")})

	at(95)
	peak := post("ana", "lookup", "Peak flow at the north weir in March", 4, table.ID)
	p.submit(p.claim("dee", peak, time.Hour), ledger.SubmitRequest{Failed: "the rating curve ends below the peak"})
	at(80)
	must(p.l.As("cy").Handoff(ctx, ledger.HandoffRequest{Token: p.claim("cy", peak, time.Hour).Token, Handoff: ledger.Handoff{
		Objective: "The peak in m³/s", Verified: "It fell on 14 March", Unresolved: "Which rating curve applies", Next: "Look in the yearbook",
	}}))
	at(70)
	answer := p.submit(p.claim("ben", peak, time.Hour), ledger.SubmitRequest{
		Files: files("peak.txt", "412\n"), Answer: "412 m³/s", Source: "https://example.org/yearbook/2026", Vintage: "2026 edition",
	})
	must(p.l.As("cy").Confirm(ctx, ledger.RemarkRequest{Artifact: answer.ID, Source: "https://example.org/gauges/north"}))
	must(p.l.As("dee").Note(ctx, ledger.NoteRequest{Need: peak, Text: "The weir was rebuilt in May, so later readings use another curve."}))
	guess := p.submit(p.claim("eli", post("ana", "fit", "Rating curve for gauge 7", 3, table.ID), time.Hour), ledger.SubmitRequest{Files: files("curve.json", "{}")})
	must(p.l.As("cy").Veto(ctx, ledger.RemarkRequest{Artifact: guess.ID, Source: "the station's log", Reason: "The curve was fitted in feet, and the levels are metres"}))

	at(48)
	s.mission = must(p.l.StartMission(ctx, ledger.StartMissionRequest{
		Name: "flood-report", Budget: ledger.Budget{Ceiling: "40", Reserve: "6", Unit: "USD"}, Deadline: 4 * time.Hour,
		Verifiers: ledger.Verifiers{{Builtin: "output"}, {Name: "review", Actor: "cy"}},
		Needs: []ledger.MissionNeed{
			{Kind: "plot", Subject: "Map of the flooded fields", Urgency: 5}, {Kind: "write", Subject: "Draft the methods section", Urgency: 4},
			{Kind: "write", Subject: "Summary for the river board", Urgency: 2},
		},
	})).ID
	inMission := func(actor string) ledger.Grant {
		return must(p.l.As(actor).Claim(ctx, ledger.ClaimRequest{Mission: "flood-report"}))
	}
	fields := p.submit(inMission("eli"), ledger.SubmitRequest{Files: files("fields.svg", "<svg/>"), Cost: "3.10"})
	must(p.l.As("cy").Confirm(ctx, ledger.RemarkRequest{Artifact: fields.ID, Source: "the aerial survey"}))
	methods := p.submit(inMission("eli"), ledger.SubmitRequest{Files: files("methods.md", "We measured."), Cost: "2.30"})
	must(p.l.As("cy").Dispute(ctx, ledger.RemarkRequest{Artifact: methods.ID, Source: "the field notes", Reason: "It does not say which rating curve was used"}))
	post("cy", "fit", "Refit the rating curve for gauge 7 in metres", 5, table.ID)
	post("ben", "review", "Return period of the March peak", 3, answer.ID)
	post("ben", "compute", "Return period of the March peak", 4, answer.ID)
	at(13.7)
	p.claim("dee", post("ana", "fetch", "Rainfall for the upper catchment", 3, ""), 0)
	at(11.5)
	p.claim("cy", post("ana", "compute", "Lag between rain and peak flow", 3, table.ID), 0)
	post("dee", "fetch", "Snow cover in February", 1, "")
	at(3)
	s.scope, s.agreement = p.coordinate()
	inMission("eli")
	p.ask("Gauge 12 has no readings for three days in March. Interpolate them, or leave the gap?", "leave the gap")
	at(0)
	p.analyse()
	s.need = peak
	return s
}

const (
	// What is on the screen, and has text that runs out of it.
	clipped = `[...document.querySelectorAll("header *, main *:not(.unseen), footer *")]
		.filter(e => e.checkVisibility() && !e.matches("input, textarea, svg, svg *") && getComputedStyle(e).overflowX !== "visible" && e.scrollWidth > e.clientWidth + 1)
		.map(e => e.outerHTML.slice(0, 80))`
	// What can be tapped, and is smaller than 44 px, or than 32 px for a link among text.
	tooSmall = `[...document.querySelectorAll("a, button, summary, textarea, input")].filter(e => {
			const {width, height} = e.getBoundingClientRect(), control = e.matches("nav a, .subject, textarea, input, button:not(main .plain)");
			return e.checkVisibility() && Math.round(Math.min(width, height)) < (control ? 44 : 32);
		}).map(e => e.outerHTML.slice(0, 80))`
)

// testStory shows every view of a busy ledger, wide and light, and then on a phone and dark.
func testStory(p *page) {
	s := p.tellStory()
	p.signIn()
	p.sees("#audit", "Hashes hold")
	views := []struct{ name, path, shows string }{
		{"overview", "", "5.4 spent and 6 reserved of 40 USD"}, {"needs", "needs", "Snow cover"}, {"claims", "claims", "the soonest to lapse"},
		{"task", s.need, "412 m³/s"}, {"questions", "questions", "leave the gap"}, {"missions", "missions", "1 rejected"},
		{"mission", s.mission, "which rating curve"}, {"scope", s.scope, "gauges/raw"}, {"agreement", s.agreement, "Redraw the plots"},
		{"files", "files", "1 vetoed"}, {"file", "file?path=out/all.csv", "tainted"}, {"step", p.stepOf("out/all.csv"), "cat gauges"},
		{"lineage", "lineage", "Show"}, {"audit", "audit", "Last quick audit"}, {"search", "search?words=curve", "ends below the peak"},
	}
	for _, suffix := range []string{"", "-narrow"} {
		for _, view := range views {
			if p.visit(view.path, view.shows); view.name == "lineage" {
				p.Await(`document.querySelector(".viewer").matches(".drawn")`, "true")
			}
			p.Expect(`document.documentElement.scrollWidth <= innerWidth || location.hash`, "true")
			if p.Expect(clipped, ""); suffix != "" {
				p.Expect(tooSmall, "")
			}
			if p.photograph(view.name + suffix); p.database == nil {
				p.ExpectAccessible()
			}
		}
		p.Resize(390, 860)
		p.Press("t")
	}
	p.Expect(`performance.getEntriesByType("resource").filter(r => !r.name.startsWith(location.origin + "/"))`, "")
	p.Expect("faults", "")
}

func (p *page) photograph(name string) {
	if *screenshots != "" {
		ledgertest.Check(p, os.WriteFile(filepath.Join(*screenshots, name+".png"), p.FullScreenshot(), 0o666))
	}
}
