package web_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/dev/browsertest"
	"github.com/record/record/internal/dev/pgtest"
	"github.com/record/record/ledger"
)

const (
	pressing = "Needs by pressure"
	waiting  = "Waiting for you"
	viewer   = `document.querySelector("#viewer").contentDocument`
)

func TestInBrowsers(t *testing.T) {
	browsertest.Each(t, func(browser browsertest.Tab) { testPage(browser, nil) })
}

// TestBehindAProxy runs the same tests over TLS and HTTP/2, under a path prefix, on PostgreSQL.
func TestBehindAProxy(t *testing.T) {
	t.Setenv("RECORD_CACHE", t.TempDir())
	database := pgtest.Start(t)
	testPage(browsertest.Open(t, browsertest.Chromium), database)
}

func testPage(browser browsertest.Tab, database *pgtest.Server) {
	for name, test := range map[string]func(*page){
		"story": testStory, "live": testLive, "lineage": testLineage, "audit": testAudit, "text": testTextStaysText, "keyboard": testKeyboard, "burst": testBurst,
		"signing in": testSigningIn, "two tabs": testTwoTabs, "drafts": testDraftsEndWithTheirWriter, "server away": testServerAwayAtTheStart,
		"questions": testQuestions, "lost reply": testLostReply, "answered elsewhere": testAnsweredElsewhere, "double click": testDoubleClick,
		"search": testSearch, "mission": testMission, "newest first": testNewestFirst, "downloads": testDownloads, "files": testFiles,
	} {
		browser.Run(name, func(t *testing.T) {
			b := browser.In(t)
			b.Navigate("about:blank")
			b.Resize(1280, 860)
			test(newPage(b, database))
		})
	}
}

func testLive(p *page) {
	p.signIn()
	p.sees("#view", "No need is open")
	low, high := p.post("low", 1), p.post("high", 5)
	p.lists(pressing, high, low)

	*p.past = 30 * time.Minute
	long := p.claim("ben", high, time.Hour)
	*p.past = 0
	p.lists("Claims", long.ID)
	p.lists(pressing, low)
	const share = `Math.round(parseFloat(document.querySelector('[data-clock="bar"]').getAttribute("width")) / 10)`
	if p.database == nil {
		p.Expect(share, "5")
	}
	p.Await(`document.querySelector('[data-clock="left"]').textContent !== "`+p.Eval(`document.querySelector('[data-clock="left"]').textContent`)+`"`, "true")
	must(p.l.As("ben").Renew(p.Context(), ledger.RenewRequest{Token: long.Token, Lease: time.Hour}))
	p.Await(share, "10")

	p.claim("cy", low, time.Second)
	p.sees("#view", "cy let the lease on "+low+" run out")

	p.stop()
	p.sees("#live", "Offline")
	p.sees("#trouble", "does not answer")
	p.lists("Claims", long.ID)
	missed := p.post("posted while the server was down", 5)
	p.serve(p.address)
	p.lists(pressing, missed, low)
	p.sees("#live", "Live")
	p.Await(`document.querySelector("#trouble").textContent + faults`, "")

	const setHidden = `Object.defineProperty(document, "hidden", {value: %t, configurable: true}), document.dispatchEvent(new Event("visibilitychange"))`
	p.Eval(`globalThis.streams = [], (send => globalThis.fetch = (path, options) => (path === "v1/events" && streams.push(options.signal), send(path, options)))(fetch)`)
	for _, hidden := range []bool{false, true} {
		p.Eval(fmt.Sprintf(setHidden, hidden))
		p.Expect(`streams.some(signal => !signal.aborted)`, fmt.Sprint(!hidden))
	}
	unseen := p.post("posted while the tab was hidden", 4)
	p.Eval(fmt.Sprintf(setHidden, false))
	p.lists(pressing, missed, unseen, low)
}

func testLineage(p *page) {
	const nodes = `[...` + viewer + `.querySelectorAll(".node")].map(n => n.dataset.id).sort().join(" ")`
	result := p.submit(p.claim("ben", p.post("depths", 3), 0), ledger.SubmitRequest{Files: files("depths.csv", "4.2")})
	p.signIn()
	p.visit("lineage", "Show")
	p.Await(nodes, "a4 n2")
	p.Eval(`frames[0].addEventListener("securitypolicyviolation", e => faults.push(e.violatedDirective)), frames[0].location.hash = "a4"`)
	p.sees("#selection", "Task page of a4")

	must(p.l.PostNeed(p.Context(), ledger.PostNeedRequest{Kind: "count", Subject: "mean", Parent: result.ID}))
	p.post("unrelated", 3)
	p.Await(nodes, "a4 n2 n5 n6")
	p.Expect(viewer+`.querySelector(".selected").dataset.id + location.hash`, "a4#/lineage?select=a4")
	p.Eval(viewer + `.querySelector("#theme").click()`)
	p.Await(`[document, `+viewer+`].map(d => getComputedStyle(d.body).color).join(" ")`, "rgb(232, 236, 241) rgb(232, 236, 241)")

	p.Click("#selection a:last-child")
	p.Await(nodes, "a4 n2 n5")
	for _, focus := range []string{"DEPTHS.csv", result.SHA256.String()} {
		p.visit("lineage?focus="+focus, "Show")
		p.Await(nodes, "a4 n2 n5")
	}
	p.visit("lineage?focus=n6", "Show")
	p.Await(nodes, "n6")
	p.Eval(`frames[0].focus(), ` + viewer + `.querySelector("#search").focus()`)
	p.Press("depths.csv" + browsertest.Enter)
	p.Await(nodes, "a4 n2 n5")
	p.visit("lineage?focus=a99", "Show")
	p.sees("#trouble", "a99")
	p.Expect("faults", "")

	p.visit("lineage?select=n5", "Show")
	p.Reload()
	p.sees("#selection", "Task page of n5")
}

func testAudit(p *page) {
	result := p.submit(p.claim("ben", p.post("depths", 3), 0), ledger.SubmitRequest{Files: files("depths.csv", "4.2")})
	p.signIn()
	p.sees("#audit", "Hashes hold to 4")
	p.visit("audit", "Last quick audit")
	p.Click(`[data-depth="full"]`)
	p.sees("#audit", "Verified to 4")

	p.damage(result)
	p.post("one more", 3)
	p.visit("audit", "1 newer")
	p.Click(`[data-depth="full"]`)
	p.sees("#audit", "found 1 fault")
	p.Click(`[data-depth="quick"]`)
	p.sees("#view", "Hashes hold to 5")
	p.Expect(`document.querySelector("#audit").textContent + faults`, "Audit found 1 fault")
}

func testTextStaysText(p *page) {
	const markup = `<img src=x><b id="made">&amp;</b></script>`
	need := p.post(markup+strings.Repeat("w", 5000), 3)
	p.submit(p.claim("ben", need, 0), ledger.SubmitRequest{Files: files(markup, "x"), Answer: markup, Source: "javascript:void(0)", Vintage: markup})
	must(p.l.Note(p.Context(), ledger.NoteRequest{Need: need, Text: markup, Link: "https://example.org/?a=<b>"}))
	p.post(markup, 3)
	p.ask(markup, markup)
	p.signIn()
	for _, view := range [][2]string{{"", pressing}, {"needs", "fulfilled 1"}, {"questions", waiting}, {"search?words=made", "Search"}, {need, "Results"}} {
		p.visit(view[0], view[1])
		p.sees("#view", markup)
		p.Expect(`[document.querySelectorAll("#view img, #made").length, document.documentElement.scrollWidth <= innerWidth]`, "0,true")
	}
	p.Expect(`[...document.querySelectorAll('#view a:not([href^="#"])')].map(a => a.href) + faults`, "https://example.org/?a=%3Cb%3E")
	p.Expect(`(() => { try { document.body.innerHTML = "" } catch (e) { return e.name } })()`, "TypeError")
}

func testKeyboard(p *page) {
	low, high := p.post("low water", 1), p.post("high water", 5)
	p.signIn()
	p.Press("2")
	p.Await("document.title", "Needs · record")
	p.Press("jjk")
	top := p.post("highest", 5)
	p.lists(pressing, high, top, low)
	p.Press(browsertest.Enter)
	p.sees("h1", "high water")

	p.Press("/WATER" + browsertest.Enter)
	p.lists("Search", high, low)
	p.Press("/" + strings.ToUpper(low) + browsertest.Enter)
	p.sees("h1", "low water")
	p.Press("?")
	p.sees("dialog[open]", "Next and previous row")
	p.Press(browsertest.Escape + "t")
	p.Reload()
	p.Await("getComputedStyle(document.body).backgroundColor", "rgb(12, 15, 20)")
	p.sees("h1", "low water")
	p.visit("n999", "")
	p.sees("#trouble", "n999")
}

func testBurst(p *page) {
	const posted = 1200
	p.signIn()
	p.Eval(`globalThis.reads = 0, (send => globalThis.fetch = (...request) => (reads += request[0] === "v1/status", send(...request)))(fetch)`)
	mission := ledger.StartMissionRequest{Name: "many", Budget: ledger.Budget{Ceiling: "1", Reserve: "1"}, Deadline: time.Hour}
	for i := range posted {
		mission.Needs = append(mission.Needs, ledger.MissionNeed{Kind: "count", Subject: fmt.Sprint("part ", i)})
	}
	must(p.l.StartMission(p.Context(), mission))
	p.sees(".tiles", "1,200")
	p.Expect(`reads > 0 && reads < 20`, "true")
	last := p.post("after the burst", 5)
	p.sees(`[aria-label="`+pressing+`"] li`, last)

	const rows = `document.querySelectorAll(".rows > li").length`
	p.visit("needs", "These are the first 50")
	p.Expect(rows, "50")
	p.Eval(`location.hash = "#/needs?limit=100000"`)
	p.sees("#view", "500 at most")
	p.Expect(rows, "500")
	p.visit("lineage", "Show")
	p.Await(viewer+`.querySelector("h1").textContent.startsWith("The latest work")`, "true")
	p.Expect("faults", "")
}
