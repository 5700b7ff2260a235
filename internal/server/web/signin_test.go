package web_test

import (
	"fmt"

	"github.com/record/record/ledger"
)

const keptKeys = `[...Object.values(localStorage), ...Object.values(sessionStorage)].filter(value => value.startsWith("rk_")).length`

func (p *page) paste(key, shows string) {
	p.Helper()
	p.Await(fmt.Sprintf(`(document.querySelector("#key").value = %q, true)`, key), "true")
	p.Click(".sign-in button")
	p.sees("body", shows)
}

// key makes the key of a person, or the code of a sign-in link.
func (p *page) key(actor string, link bool) ledger.IssuedKey {
	return must(p.l.AddKey(p.Context(), ledger.AddKeyRequest{Actor: actor, Link: link, Person: !link}))
}

func testSigningIn(p *page) {
	question := p.ask("Metres or feet?", "metres")
	p.signIn()
	p.Expect("location.hash", "#/")
	p.Reload()
	p.sees("#ledger", "mia (write)")
	p.Click(`[data-action="sign-out"]`)
	p.sees("#view", "Sign in")
	p.Expect(keptKeys+` + " " + /Metres|mia/.test(document.body.textContent)`, "0 false")

	// The advice must work in a browser, and while the server runs.
	for _, try := range [][2]string{{p.link, "was used or has expired."}, {"rk_wrong", "no such key."}, {"a kéy", "not a key"}} {
		p.paste(try[0], try[1])
		p.Expect(`document.body.innerText.match(/RECORD_KEY|--new-link|record key add/g)`, "record key add")
	}
	p.ExpectAccessible()
	p.photograph("sign-in")
	p.paste(p.key("uma", true).Secret, "uma (write)")
	p.Click(`[data-action="sign-out"]`)

	agent := must(p.l.AddKey(p.Context(), ledger.AddKeyRequest{Actor: "bot"}))
	p.paste(agent.Secret, "This key is not marked as a person's")
	p.Expect(`document.querySelectorAll("textarea").length`, "0")
	p.Click(`[data-action="sign-out"]`)

	reader := must(p.l.AddKey(p.Context(), ledger.AddKeyRequest{Actor: "rae", Role: ledger.ReadAccess}))
	p.paste(" "+reader.Secret+" ", "This key may only read")
	p.lists(waiting, question)
	p.Expect(`[`+keptKeys+`, document.querySelectorAll("textarea").length]`, "1,0")

	must(p.l.RevokeKey(p.Context(), reader.ID))
	p.post("posted after the key ended", 3)
	p.sees("#view", "is revoked.")
	p.Expect(keptKeys+` + " " + document.body.innerText.includes("posted after")`, "0 false")
}

// anotherTab opens an address below the page's in a second tab.
func (p *page) anotherTab(address string) *page {
	other := *p
	other.Tab = p.NewWindow()
	other.Navigate(p.url + address)
	return &other
}

func testTwoTabs(p *page) {
	first, second, third := p.ask("Which unit?", "metres"), p.ask("Which year?", "2025"), p.ask("Which river?", "north")
	p.signIn()
	other := p.anotherTab("/#code=" + p.key("uma", true).Secret)
	other.sees("#view", "you answer as uma")

	p.press(`[data-action="agree"]`)
	other.lists(waiting, second, third)
	other.press(`[data-action="agree"]`)
	p.lists(waiting, third)
	p.Reload()
	p.sees("#view", "you answer as mia")
	p.press(`[data-action="agree"]`)
	p.lists(waiting)
	p.stands(first, "metres by mia")
	p.stands(second, "2025 by uma")
	p.stands(third, "north by mia")

	other.Click(`[data-action="sign-out"]`)
	p.sees("#view", "Sign in")
	p.Expect(keptKeys, "0")
	p.Reload()
	p.sees("#view", "Sign in")
}

func testDraftsEndWithTheirWriter(p *page) {
	question := p.ask("Who pays?", "nobody")
	p.signIn()
	var last ledger.IssuedKey
	for i, leave := range []func(){
		func() { p.Click(`[data-action="sign-out"]`) },
		func() {
			must(p.l.RevokeKey(p.Context(), last.ID))
			p.post("wakes the page", 3)
		},
		func() {
			other := p.anotherTab("/")
			other.paste(last.Secret, last.Actor+" (write)")
			other.Click(`[data-action="sign-out"]`)
		},
		nil, // the next person opens a link in the same tab
	} {
		p.Click("#search")
		p.Press("private")
		p.draft(question, "private")
		next := p.key(fmt.Sprint("person", i), leave == nil)
		if leave == nil {
			p.Eval(fmt.Sprintf(`location.hash = "#code=%s"`, next.Secret))
		} else {
			leave()
			p.paste(next.Secret, next.Actor+" (write)")
		}
		last = next
		p.sees("#view", "you answer as "+last.Actor)
		p.Expect(`[...document.querySelectorAll("textarea, #search")].map(field => field.value)`, ",")
	}
}

func testServerAwayAtTheStart(p *page) {
	p.signIn()
	p.Eval(`(send => globalThis.fetch = (path, options) => globalThis.back ? send(path, options) : Promise.reject(new TypeError("away")))(fetch)`)
	p.Eval(`location.hash = "#code=rk_any"`)
	p.sees("#trouble", "does not answer")
	p.Expect(`document.querySelector(".sign-in")`, "null")
	p.Eval("globalThis.back = true")
	p.sees("#ledger", "mia (write)")
}
