package lineage_test

import (
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/record/record/internal/dev/browsertest"
	"github.com/record/record/lineage"
)

// twice is a step of 60 inputs and 40 outputs that ran twice. One input is vetoed.
func twice() *builder {
	var b builder
	inputs := b.sources(numbered("in/%d.csv", 60)...)
	b.last().Vetoed = true
	for range 2 {
		b.run("convert", inputs, numbered("out/%d.json", 40)...)
	}
	return &b
}

const (
	panel = `document.querySelector("#record")`
	cells = `document.querySelectorAll(".cells .node").length`
	// overlaps counts the pairs of boxes that cover each other, frames apart.
	overlaps = `(rects => rects.flatMap((a, i) => rects.slice(0, i).filter(b => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length)
		([...document.querySelectorAll("#stage svg > .node > rect:first-of-type")].map(r => r.getBoundingClientRect()))`
)

func (b tab) clickName(id string) {
	b.Helper()
	b.Click(`[data-id="` + id + `"] > text`)
}

func testGroups(b tab) {
	b.open(written(b, &twice().Graph, lineage.HTML), "")
	b.Expect(`document.querySelectorAll(".node").length + " " + document.querySelectorAll(".edge").length`, "3 2")
	b.clickName("group-a2")
	b.Expect(cells+` + " " + `+overlaps, "60 0")
	b.Expect(`document.querySelector(".cells text").textContent`, "59.csv · vetoed")
	b.click("a61")
	b.Expect(panel+`.querySelector("h2").textContent`, "in/59.csv")
	b.clickName("group-a2")
	b.Expect(cells, "0")
	b.Press(" ")
	b.Expect(cells, "60")

	b.open(written(b, &analysis(1).Graph, lineage.HTML), "")
	b.clickName("group-a2")
	b.Press("0")
	b.Click(".more")
	b.Expect(cells+` + " " + `+overlaps, "300 0")
}

func testVersions(b tab) {
	g := twice()
	current := g.newest("out/7.json").ID
	b.open(written(b, &g.Graph, lineage.HTML), "")
	b.Press("/out/7.json" + browsertest.Enter)
	b.expectNodes(isSelected, current)
	b.Expect("location.hash", "#"+current)
	b.Expect(`[...`+panel+`.querySelectorAll("h3")].map(h => h.textContent)`, "Older versions,Submitted for,Made by,Parents (60)")
	b.Expect(panel+`.querySelector("ul:last-of-type button").textContent`, "a61 in/59.csv (accepted, vetoed)")
	b.Click(`#record [data-key="Parents more"]`)
	b.Expect(panel+`.querySelector("ul:last-of-type").children.length + " " + document.activeElement.dataset.key`, "60 Parents a51")

	b.Click("#record li button")
	b.Expect(panel+`.querySelector("dd").textContent + "|" + `+panel+`.querySelector("h3").textContent`, "accepted, older version|Current version")
	b.open(written(b, &g.Graph, lineage.HTML), current)
	b.expectNodes(isSelected, current)
}

func testPanel(b tab) {
	g := story()
	g.Nodes[1].Agent, g.Nodes[1].Attrs = "CurveAgent", map[string]string{"source_time": "2020-02-03T04:05:06Z"}
	b.open(written(b, g, lineage.HTML), "a2")
	b.Expect(`[...`+panel+`.querySelectorAll("dt, dd")].slice(2, 8).map(e => e.textContent)`, "made by,CurveAgent,made at,2020-02-03T04:05:06Z,imported by,ana")
	b.Eval(`navigator.clipboard.writeText = async text => { globalThis.copied = text }`)
	b.Click("#record .copy")
	b.Await(`globalThis.copied + " " + document.activeElement.textContent`, g.Nodes[1].Digest+" Copied")

	b.replace(g)
	b.Expect("document.activeElement.className", "copy")
	b.Press(browsertest.Escape)
	b.Expect(`location.hash + getComputedStyle(document.activeElement, "::after").borderTopWidth`, "2px")
}

func testCutFailures(b tab) {
	b.open(written(b, selected(b, story(), sel{Focus: []string{"a6"}, Up: new(1)}), lineage.HTML), "")
	b.Expect(`document.querySelector("#lost-count").textContent`, "(0 in this part, 2 cut off)")
}

func (b tab) replace(g *lineage.Graph) {
	b.Helper()
	b.Eval(`recordViewer.replace(new DOMParser().parseFromString(` + quoted(b.T, written(b, g, lineage.HTML)) + `, "text/html"))`)
}

func testUpdateKeepsTheView(b tab) {
	g := twice()
	b.open(written(b, &g.Graph, lineage.HTML), "a9")
	before := b.place("a9")
	for i := range 5 {
		g.run(fmt.Sprint("prepare ", strings.Repeat("i", i)), g.sources(numbered(fmt.Sprint("extra", i, ".%d"), 3)...), fmt.Sprint(i, ".x", i))
		g.edge(g.last().ID, g.newest("out/0.json").Step, lineage.Reads)
	}
	b.replace(&g.Graph)
	if after := b.place("a9"); math.Abs(after.X-before.X)+math.Abs(after.Y-before.Y)+math.Abs(after.Width-before.Width) > 1 {
		b.Errorf("an update moved the selected member from %v to %v", before, after)
	}
}

func testAccessible(b tab) {
	b.ExpectAccessible()
	b.open(written(b, &twice().Graph, lineage.HTML), "a110")
	b.ExpectAccessible()
	b.Press("t")
	b.ExpectAccessible()
}

func testPrint(b tab) {
	path := filepath.Join(b.TempDir(), "tall.svg")
	if err := os.WriteFile(path, written(b, randomRun(1, 40, 6), lineage.SVG), 0o600); err != nil {
		b.Fatal(err)
	}
	b.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String())
	pdf := b.Print()
	if info, text := oneLine(readPDF(b.T, pdf, "pdfinfo")), readPDF(b.T, pdf, "pdftotext", "-"); !strings.Contains(info, "Pages: 1 ") || !strings.Contains(text, "input to output") {
		b.Errorf("the printed picture is clipped: %s", info)
	}
}
