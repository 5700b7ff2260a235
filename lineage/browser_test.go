package lineage_test

import (
	"bytes"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/record/record/internal/dev/browsertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/lineage"
)

type tab struct{ browsertest.Tab }

func (b tab) open(page []byte, fragment string) {
	b.Helper()
	path := filepath.Join(b.TempDir(), "page.html")
	if err := os.WriteFile(path, page, 0o600); err != nil {
		b.Fatal(err)
	}
	b.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(path), Fragment: fragment}).String())
}

// expectNodes checks which nodes a condition on the element n holds for.
func (b tab) expectNodes(condition, want string) {
	b.Helper()
	b.Expect(`[...document.querySelectorAll(".node")].filter(n => `+condition+`).map(n => n.dataset.id).sort((a, b) => a.slice(1) - b.slice(1)).join(" ")`, want)
}

type box struct{ X, Y, Width, Height float64 }

func (b tab) place(id string) (r box) {
	b.Helper()
	if err := json.Unmarshal([]byte(b.Eval(`JSON.stringify(document.querySelector('[data-id="`+id+`"]').getBoundingClientRect())`)), &r, json.MatchCaseInsensitiveNames(true)); err != nil {
		b.Fatal(err)
	}
	return r
}

func (b tab) click(id string) {
	b.Helper()
	r := b.place(id)
	b.ClickAt(r.X+r.Width/2, r.Y+r.Height/4)
}

func quoted(t *testing.T, data []byte) string {
	text, err := json.Marshal(string(data))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

const (
	isBright   = `getComputedStyle(n).opacity === "1"`
	isSelected = `n.classList.contains("selected")`
)

func TestInBrowsers(t *testing.T) { browsertest.Each(t, testInBrowser) }

func testInBrowser(browser browsertest.Tab) {
	for name, test := range map[string]func(tab){
		"click": testClick, "search": testSearch, "failed work": testFailedWork, "pan and zoom": testPanAndZoom, "keyboard": testKeyboard,
		"theme": testTheme, "replace": testReplace, "labels": testPageLabels, "text fits": testTextFits, "mermaid": testMermaid,
		"large graph": testLargeGraph, "groups": testGroups, "versions": testVersions, "panel": testPanel, "cut failures": testCutFailures,
		"print": testPrint, "steady": testUpdateKeepsTheView, "accessible": testAccessible,
	} {
		browser.Run(name, func(t *testing.T) {
			b := tab{browser.In(t)}
			b.open(written(t, story(), lineage.HTML), "")
			test(b)
		})
	}
}

func testClick(b tab) {
	b.click("a6")
	b.expectNodes(isBright, "n1 a2 n3 a4 a5 a6 n9 a10 n11 a12 n13")
	b.Expect(`document.querySelector("#record h2").textContent`, "clean.csv")
	b.click("a4")
	b.Expect(`document.querySelector("#record").textContent.includes("runs backwards at row 212")`, "true")
	b.Click("#record li button")
	b.expectNodes(isSelected, "n3")
	b.expectNodes(isBright+` && n.matches(".lost")`, "a4 a5 a12")
	b.Expect(`location.hash + " " + document.activeElement.textContent`, "#n3 remove sensor drift")
	b.Expect(`document.querySelector("#record").textContent.includes("c99 by dee: lapsed")`, "true")
	b.ClickAt(3, 200)
	b.expectNodes("!("+isBright+")", "")
	b.Expect(`performance.getEntriesByType("resource").length`, "0")
}

func testSearch(b tab) {
	b.Press("/CLEAN ben")
	b.expectNodes(isBright, "a4 a6")
	b.Expect(`document.querySelector("#found").textContent`, "2 found")
	b.Press(browsertest.Enter)
	b.expectNodes(isSelected, "a6")
	b.Press(browsertest.Enter)
	b.expectNodes(isSelected, "a4")
	b.Press(browsertest.Escape + "/tainted")
	b.expectNodes(isBright, "a10")
}

func testFailedWork(b tab) {
	const isHidden = `!n.getBoundingClientRect().width`
	b.Click("#show-lost")
	b.expectNodes(isHidden, "a4 a5 a12")
	b.Expect(`[...document.querySelectorAll('.edge[data-to="a4"]')].map(e => getComputedStyle(e).display)`, "none")
	b.Expect(`document.querySelector("#lost-count").textContent`, "(3 hidden)")
	b.Press("f")
	b.expectNodes(isHidden, "")
}

func testPanAndZoom(b tab) {
	start := b.place("a6")
	b.Drag(start.X+9, start.Y+9, start.X+69, start.Y+49)
	if r := b.place("a6"); r.X-start.X < 59 || r.X-start.X > 61 || r.Y-start.Y < 39 || r.Y-start.Y > 41 {
		b.Errorf("a drag of 60, 40 moved %v to %v", start, r)
	}
	b.expectNodes(isSelected, "")
	b.Eval(`document.querySelector("#stage").dispatchEvent(new WheelEvent("wheel", {deltaY: -200, clientX: 300, clientY: 300}))`)
	wheeled := b.place("a6")
	b.Press("+")
	if r := b.place("a6"); wheeled.Width < 1.3*start.Width || r.Width < 1.3*wheeled.Width {
		b.Errorf("zooming in gave the widths %v, %v, %v", start.Width, wheeled.Width, r.Width)
	}
	if b.Press("0"); b.place("a6") != start {
		b.Errorf("0 did not fit the graph again")
	}
}

func testKeyboard(b tab) {
	for _, step := range [][2]string{{browsertest.Enter, "n1"}, {browsertest.ArrowDown, "a2"}, {browsertest.ArrowDown, "a4"}, {browsertest.ArrowRight, "a5"}, {browsertest.ArrowUp, "a2"}, {browsertest.ArrowLeft, "n1"}, {browsertest.Escape, ""}} {
		b.Press(step[0])
		b.expectNodes(isSelected, step[1])
	}
	start := b.place("a6")
	if b.Press(browsertest.ArrowRight); b.place("a6").X >= start.X {
		b.Error("an arrow key did not pan")
	}
	b.open(written(b, story(), lineage.HTML), "a8")
	b.expectNodes(isSelected, "a8")
}

func testTheme(b tab) {
	const colours = `[getComputedStyle(document.body).backgroundColor, getComputedStyle(document.querySelector('[data-id="a6"] text')).fill]`
	b.Expect(colours, "rgb(255, 255, 255),rgb(27, 34, 44)")
	b.Press("t")
	b.Expect(colours, "rgb(18, 22, 28),rgb(232, 236, 241)")
}

func testReplace(b tab) {
	b.click("a6")
	next := written(b, selected(b, story(), sel{Focus: []string{"a12"}}), lineage.HTML)
	b.Eval(`recordViewer.replace(new DOMParser().parseFromString(` + quoted(b.T, next) + `, "text/html"))`)
	b.expectNodes("true", "n1 a2 n3 a6 n11 a12")
	b.expectNodes(isSelected, "a6")
	b.Expect(`document.querySelector("h1").textContent`, "Lineage of a12")
}

func testLargeGraph(b tab) {
	const (
		displayed = `document.querySelectorAll(".node").length`
		sketched  = `await new Promise(requestAnimationFrame).then(() => document.querySelector("canvas"))
			.then(c => !c.hidden && c.getContext("2d").getImageData(0, 0, c.width, c.height).data.some(v => v > 0))`
	)
	b.open(written(b, randomRun(1, 1000, 40), lineage.HTML), "")
	b.Expect(displayed+` + " " + `+sketched, "0 true")
	b.ClickAt(460, 400)
	b.Expect(`(n => n > 0 && n < 200)(`+displayed+`) + " " + `+sketched, "true false")
	b.Expect(`document.querySelector(".selected").getBoundingClientRect().width > 100`, "true")
	b.Press("0")
	b.Expect(sketched, "true")

	const amber = `await new Promise(requestAnimationFrame).then(() => document.querySelector("canvas"))
		.then(c => c.getContext("2d").getImageData(0, 0, c.width, c.height).data.join().includes("143,95,0,255"))`
	g := randomRun(1, 1500, 40)
	for i := range g.Nodes {
		if g.Nodes[i].Status == "lease-lost" { // which is amber too
			g.Nodes[i].Status = "failed"
		}
	}
	for _, tainted := range []bool{false, true} {
		g.Nodes[1].Tainted, g.Nodes[1].Status = tainted, "accepted"
		b.open(written(b, g, lineage.HTML), "")
		b.Expect(amber, strconv.FormatBool(tainted))
	}
}

func testPageLabels(b tab) {
	g := awkward()
	b.open(written(b, g, lineage.HTML), "")
	b.Expect("document.scripts.length", "2")
	b.Expect("document.title", g.Title)
	for _, n := range g.Nodes {
		b.Press(browsertest.Enter)
		b.Expect(`document.querySelector("#record h2").textContent + "|" + document.querySelector(".selected text").textContent`, n.Label+"|"+oneLine(n.Label))
	}
}

func testTextFits(b tab) {
	g := story()
	g.Nodes[1].Label, g.Nodes[3].Label = strings.Repeat("WMW@ ", 30), strings.Repeat("illicit fill ", 30)
	for _, g := range []*lineage.Graph{g, awkward(), &analysis(2).Graph} {
		b.open(written(b, g, lineage.HTML), "")
		b.expectNodes(`n.getBBox().width > n.querySelector(":scope > rect").getBBox().width + 4`, "")
	}
}

func testMermaid(b tab) {
	library, err := os.ReadFile(filepath.Join(testenv.Root(), "node_modules", "mermaid", "dist", "mermaid.min.js"))
	if err != nil {
		testenv.Missing(b, "Mermaid, which npm ci installs,")
	}
	library = bytes.ReplaceAll(library, []byte("<!--"), []byte(`\x3c!--`))
	b.open(append(append([]byte(`<!doctype html><meta charset="utf-8"><body><script>`), library...), "</script>"...), "")
	for _, g := range []*lineage.Graph{awkward(), selected(b, story(), sel{Focus: []string{"a6"}, Collapse: lineage.ByActor}), story()} {
		drawn := strings.Split(b.Eval(`mermaid.render("m", `+quoted(b.T, written(b, g, lineage.Mermaid))+`).then(({svg}) => {
			document.body.innerHTML = svg;
			const labels = [...document.querySelectorAll(".node .nodeLabel")].map(n => n.innerText.replaceAll("\u2060", "").replace(/\s+/g, " "));
			return [...labels, document.querySelectorAll(".flowchart-link").length].join("\n");
		})`), "\n")
		for i, n := range g.Nodes {
			if !strings.HasPrefix(drawn[i], oneLine(n.Label)+" ") {
				b.Errorf("%q became %q", n.Label, drawn[i])
			}
		}
		if edges := drawn[len(drawn)-1]; edges != strconv.Itoa(len(g.Edges)) {
			b.Errorf("Mermaid drew %s of %d edges", edges, len(g.Edges))
		}
	}
}
