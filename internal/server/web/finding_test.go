package web_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/record/record/internal/dev/browsertest"
	"github.com/record/record/ledger"
)

func (p *page) search(words string) {
	p.Helper()
	p.Eval("document.activeElement.blur()")
	p.Press("/" + words + browsertest.Enter)
}

// coordinate declares a scope and proposes an agreement, and returns their ids.
func (p *page) coordinate() (scope, agreement string) {
	scope = must(p.l.As("ben").DeclareScope(p.Context(), ledger.DeclareScopeRequest{
		Paths: []string{"gauges/**"}, Not: []string{"gauges/raw/**"}, What: "Convert every gauge's readings from feet to metres, and keep the raw files as they are",
	})).ID
	agreement = must(p.l.ProposeAgreement(p.Context(), ledger.ProposeAgreementRequest{With: []string{"ben"}, Accept: true, Plan: ledger.Plan{
		Text: "Split the work on the report", Window: 3 * time.Hour, OnLeaseExpiry: "recover", Commitments: []ledger.PlannedCommitment{
			{ID: "units", Owner: "ben", Text: "Convert the units"}, {ID: "plots", Owner: "ana", Text: "Redraw the plots", DependsOn: []string{"units"}},
		},
	}})).ID
	return scope, agreement
}

func testSearch(p *page) {
	masks, question := p.post("Order N95 masks", 3), p.ask("Which unit?", "metres")
	quarter := p.post("Sales in "+strings.ToUpper(question), 3)
	first := p.submit(p.claim("ben", masks, 0), ledger.SubmitRequest{Files: files("order.csv", "twice")})
	again := p.submit(p.claim("ben", quarter, 0), ledger.SubmitRequest{Files: files("sales.csv", "twice")})
	once := p.submit(p.claim("ben", p.post("depths", 3), 0), ledger.SubmitRequest{Files: files("depths.csv", "once")})
	scope, agreement := p.coordinate()
	p.signIn()

	p.search("N95")
	p.lists("Search", masks)
	p.search(strings.ToUpper(question))
	p.lists("Search", question, quarter)
	p.search(first.Digest.String()[:12])
	p.lists("Search", again.ID, first.ID)
	p.search(once.SHA256.String())
	p.Await("location.hash", "#/"+once.ID)
	p.sees(".named", "depths.csv")
	p.visit(first.Digest.String(), "sales.csv")
	p.search(scope)
	p.sees("h1", "from feet to metres")
	p.search(agreement)
	p.lists("Commitments", "units", "plots")
	p.Eval("history.back()")
	p.sees("h1", "from feet to metres")
	p.search("s999")
	p.sees("#view", "Nothing has that id")
	p.Expect(`document.querySelector("#trouble").textContent + faults`, "")
}

func testMission(p *page) {
	start := func(name string) ledger.Mission {
		request := ledger.StartMissionRequest{
			Name: name, Budget: ledger.Budget{Ceiling: "40", Reserve: "2", Unit: "USD"}, Deadline: time.Hour,
			Verifiers: ledger.Verifiers{{Builtin: "output"}, {Name: "review", Actor: "cy"}},
		}
		for i := range 4 {
			request.Needs = append(request.Needs, ledger.MissionNeed{Kind: "count", Subject: fmt.Sprint(name, " part ", i)})
		}
		return must(p.l.StartMission(p.Context(), request))
	}
	p.claim("cy", p.post("makes cy known", 3), 0)
	older, m := start("older"), start("survey")
	var grants []ledger.Grant
	for range 4 {
		grants = append(grants, must(p.l.As("ben").Claim(p.Context(), ledger.ClaimRequest{Mission: m.ID})))
	}
	judged := func(g ledger.Grant, pass bool, reason string) string {
		result := p.submit(g, ledger.SubmitRequest{Files: files("count.txt", g.ID), Cost: "1"})
		vote := p.l.As("cy").Dispute
		if pass {
			vote = p.l.As("cy").Confirm
		}
		must(vote(p.Context(), ledger.RemarkRequest{Artifact: result.ID, Source: "the register", Reason: reason}))
		return result.ID
	}
	good, bad, worse := judged(grants[0], true, ""), judged(grants[1], false, "It counts dry wells"), judged(grants[2], false, "It is off by ten")
	p.signIn()
	p.visit("missions", "2 rejected")
	p.lists("Missions", m.ID, older.ID)
	p.Click(`.details a[href="#/` + m.ID + `"]`)
	p.lists("Rejected results", worse, bad)
	p.sees(`[data-key="`+bad+`"]`, "It counts dry wells")
	p.lists("Fulfilled needs", good)
	p.lists("Unfinished needs", grants[1].Need, grants[2].Need, grants[3].Need)
	p.sees(`[aria-label="Verifiers"] li:first-child`, "passed 3 of 3")
	p.sees(`[aria-label="Verifiers"] li:last-child`, "33%")
	p.sees(`[aria-label="Spend"]`, "3 USD")
	p.Eval(`location.hash += "?limit=1"`)
	p.sees("#view", "These are the first 1")
	p.lists("Rejected results", worse)

	_, _ = p.l.As("ben").Submit(p.Context(), ledger.SubmitRequest{Need: grants[3].Need, Token: grants[3].Token, Files: files("count.txt", "7"), Cost: "9"})
	p.sees(`[aria-label="Overruns"]`, "ben reported 9, and had reserved 2")
	p.sees(`[aria-label="Spend"]`, "7 USD")
	must(p.l.AmendMission(p.Context(), ledger.AmendMissionRequest{Mission: m.ID, Budget: "10", Reason: "More wells than we thought"}))
	p.sees(`[aria-label="Amendments"]`, "a ceiling of 50")
	p.Expect("faults", "")
}

func testNewestFirst(p *page) {
	early, late := p.post("posted first", 3), p.post("posted second", 3)
	p.submit(p.claim("ben", late, 0), ledger.SubmitRequest{Files: files("late", "1")})
	failed := p.claim("cy", early, 0)
	p.submit(failed, ledger.SubmitRequest{Failed: "no data"})
	done := p.claim("ben", early, 0)
	p.submit(done, ledger.SubmitRequest{Files: files("early", "2")})
	p.signIn()
	p.visit("needs?status=fulfilled", "newest first")
	p.lists("Needs that are fulfilled", early, late)
	p.visit(early, "no data")
	p.lists("Attempts", done.ID, failed.ID)
}

func testDownloads(p *page) {
	small := p.submit(p.claim("ben", p.post("depths", 3), 0), ledger.SubmitRequest{Files: files("depths.csv", "4.2")})
	large := p.submit(p.claim("ben", p.post("widths", 3), 0), ledger.SubmitRequest{Files: files("widths.csv", strings.Repeat("7\n", 1<<20))})
	empty := p.submit(p.claim("ben", p.post("errors", 3), 0), ledger.SubmitRequest{Files: files("errors.log", "")})
	p.signIn()
	p.Eval(`HTMLAnchorElement.prototype.click = function () { globalThis.saved = this.download }, URL.createObjectURL = blob => (globalThis.blob = blob, "")`)
	download := func(a ledger.Artifact) {
		p.visit(a.ID, a.Name)
		p.Click(`[data-action="download"]`)
	}
	download(small)
	p.Await(`[saved, blob.type, await blob.text()]`, "depths.csv,application/octet-stream,4.2")
	download(empty)
	p.Await(`[saved, blob.size]`, "errors.log,0")

	p.damage(small)
	download(small)
	p.sees("#notice", "The stored bytes of "+small.ID+" do not match their digest")
	p.damage(large)
	download(large)
	p.sees("#notice", "The download of "+large.ID+" broke off")
	p.Expect("saved", "errors.log")
}
