package web_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/dev/browsertest"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

const (
	pressing = "Needs by pressure"
	waiting  = "Waiting for you"
	viewer   = `document.querySelector("#viewer").contentDocument`
)

func TestInBrowsers(t *testing.T) { browsertest.Each(t, testInBrowser) }

func testInBrowser(browser browsertest.Tab) {
	for name, test := range map[string]func(*page){
		"story": testStory, "signing in": testSigningIn, "live": testLive, "questions": testQuestions, "lineage": testLineage,
		"audit": testAudit, "text": testTextStaysText, "keyboard": testKeyboard, "burst": testBurst,
	} {
		browser.Run(name, func(t *testing.T) {
			b := browser.In(t)
			b.Navigate("about:blank")
			b.Resize(1280, 860)
			test(newPage(b))
		})
	}
}

func testSigningIn(p *page) {
	question := p.ask("Metres or feet?", "metres")
	p.signIn()
	p.Expect("location.hash", "#/")
	p.Reload()
	p.sees("#ledger", "mia (write)")
	p.Click(`[data-action="sign-out"]`)
	p.sees("#view", "Sign in")
	p.Expect(`localStorage.length + " " + document.body.textContent.includes("Metres")`, "0 false")

	paste := func(key, shows string) {
		p.Eval(fmt.Sprintf(`document.querySelector("#key").value = %q`, key))
		p.Click(".sign-in button")
		p.sees("body", shows)
	}
	paste(p.link, "was used or has expired")
	paste("rk_wrong", "no such key")
	paste("a kéy", "not a key")
	reader := must(p.l.AddKey(p.Context(), ledger.AddKeyRequest{Actor: "rae", Role: ledger.ReadAccess}))
	paste(" "+reader.Secret+" ", "This key may only read")
	p.lists(waiting, question)
	p.Expect(`[localStorage.length, document.querySelectorAll("textarea").length]`, "0,0")

	must(p.l.RevokeKey(p.Context(), reader.ID))
	p.post("posted after the key ended", 3)
	p.sees("#view", "is revoked")
	p.Expect(`sessionStorage.length + " " + document.body.innerText.includes("posted after")`, "0 false")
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
	p.Expect(share, "5")
	p.Await(`document.querySelector('[data-clock="left"]').textContent < "`+p.Eval(`document.querySelector('[data-clock="left"]').textContent`)+`"`, "true")
	must(p.l.As("ben").Renew(p.Context(), ledger.RenewRequest{Token: long.Token, Lease: time.Hour}))
	p.Await(share, "10")

	p.claim("cy", low, time.Second)
	p.sees("#view", "cy let the lease on "+low+" run out")

	p.stop()
	p.sees("#live", "Offline")
	p.sees("#trouble", "does not answer")
	p.lists("Claims", long.ID)
	missed := p.post("posted while the server was down", 5)
	p.serve(strings.TrimPrefix(p.url, "http://"))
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

func testQuestions(p *page) {
	first, second, third := p.ask("Which unit?", "metres"), p.ask("Which year?", "2025"), p.ask("Which river?", "the north one")
	note := must(p.l.As("ben").Tell(p.Context(), ledger.TellRequest{To: ledger.Human, Text: "The gauge is back"})).ID
	stands := func(id, want string) {
		p.Helper()
		if q := must(p.l.GetMessage(p.Context(), id)); q.Answer+" by "+q.AnsweredBy != want {
			p.Errorf("%s is %+v, want %s", id, q, want)
		}
	}
	p.signIn()
	p.Expect("document.title", "(4) Overview · record")
	p.visit("questions", "The gauge is back")

	p.Click(`[data-key="` + second + `"] textarea`)
	p.Press("20")
	must(p.l.As("cy").Answer(p.Context(), ledger.AnswerRequest{ID: first, Text: "feet"}))
	p.lists(waiting, second, third, note)
	p.Press("26")
	p.Press(browsertest.Control + browsertest.Enter)
	p.lists(waiting, third, note)
	stands(second, "2026 by mia")

	p.Click(`[data-action="mark-read"]`)
	p.lists(waiting, third)
	p.Click(`[data-action="agree"]`)
	p.lists(waiting)
	stands(third, "the north one by mia")

	contested := p.ask("Which gauge?", "7")
	p.Click(`[data-key="` + contested + `"] textarea`)
	p.Press("twelve")
	must(p.l.As("cy").Answer(p.Context(), ledger.AnswerRequest{ID: contested, Text: "nine"}))
	p.sees(`[aria-label="`+waiting+`"]`, "cy answered: nine")
	p.Click(".answer .primary")
	p.Await(`document.querySelector("#notice p").className + " " + document.querySelector("textarea").value`, "red twelve")

	retried := p.ask("Which day?", "the first")
	p.visit(retried, "Question or message")
	p.Eval(`(send => globalThis.fetch = async (...request) => {
		const response = await send(...request);
		if (request[0] !== "v1/answer") return response;
		globalThis.fetch = send;
		throw new TypeError("the reply was lost");
	})(fetch)`)
	p.Click("textarea")
	p.Press("14")
	p.Click(".answer .primary")
	p.sees("#notice", "does not answer")
	p.sees("#view", "mia answered: 14")
	p.Click(".answer .primary")
	p.sees("#notice", retried+" is recorded")

	*p.past = 3 * time.Hour
	late := p.ask("Which month?", "March")
	*p.past = 0
	p.visit(late, "Which month?")
	p.Click("textarea")
	p.Press("April")
	p.Click(".answer .primary")
	p.sees("#notice", "passed on as a late one")
	p.sees("#view", "late answer: April")
	p.Expect("faults", "")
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
	p.Expect(viewer+`.querySelector(".selected").dataset.id`, "a4")
	p.Eval(viewer + `.querySelector("#theme").click()`)
	p.Await(`[document, `+viewer+`].map(d => getComputedStyle(d.body).color).join(" ")`, "rgb(232, 236, 241) rgb(232, 236, 241)")

	p.Click("#selection a:last-child")
	p.Await(nodes, "a4 n2 n5")
	p.visit("lineage?focus=a99", "Show")
	p.sees("#trouble", "a99")
	p.Expect("faults", "")
}

func testAudit(p *page) {
	result := p.submit(p.claim("ben", p.post("depths", 3), 0), ledger.SubmitRequest{Files: files("depths.csv", "4.2")})
	p.signIn()
	p.sees("#audit", "Hashes hold to 4")
	p.visit("audit", "Last quick audit")
	p.Click(`[data-depth="full"]`)
	p.sees("#audit", "Verified to 4")

	p.visit(result.ID, "depths.csv")
	p.Eval(`HTMLAnchorElement.prototype.click = function () { globalThis.saved = this.download }, URL.createObjectURL = blob => (globalThis.blob = blob, "")`)
	p.Click(`[data-action="download"]`)
	p.Await(`[saved, blob.type, await blob.text()]`, "depths.csv,application/octet-stream,4.2")

	digest := result.Digest.String()
	object := filepath.Join(p.l.Location(), "objects", digest[:2], digest[2:])
	ledgertest.Check(p, os.Chmod(object, 0o666))
	ledgertest.Check(p, os.WriteFile(object, []byte("9.9"), 0o666))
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
