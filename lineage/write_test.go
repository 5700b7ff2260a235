package lineage_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/lineage"
)

var formats = []lineage.Format{lineage.SVG, lineage.PNG, lineage.PDF, lineage.HTML, lineage.DOT, lineage.Mermaid, lineage.JSON, lineage.PROV}

type svgGroup struct {
	ID    string   `xml:"data-id,attr"`
	Class string   `xml:"class,attr"`
	Title string   `xml:"title"`
	Texts []string `xml:"text"`
	Rects []struct {
		Dash   string `xml:"stroke-dasharray,attr"`
		Stroke string `xml:"stroke,attr"`
	} `xml:"rect"`
	Groups []svgGroup `xml:"g"`
}

func parseSVG(t *testing.T, data []byte) svgGroup {
	t.Helper()
	var root svgGroup
	if err := xml.Unmarshal(data, &root); err != nil {
		t.Fatal(err)
	}
	return root
}

func (g svgGroup) find(idOrClass string) svgGroup {
	return g.Groups[slices.IndexFunc(g.Groups, func(g svgGroup) bool { return g.ID == idOrClass || g.Class == idOrClass })]
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestSVGKeepsLabelsAsText(t *testing.T) {
	g := awkward()
	root := parseSVG(t, written(t, g, lineage.SVG))
	for _, n := range g.Nodes {
		if shape := root.find(n.ID); shape.Texts[0] != oneLine(n.Label) || !strings.Contains(shape.Title, n.Label) {
			t.Errorf("%q became %q, with the tooltip %q", n.Label, shape.Texts[0], shape.Title)
		}
	}
}

func TestSVGTellsStatusesApartWithoutColour(t *testing.T) {
	root := parseSVG(t, written(t, story(), lineage.SVG))
	legend, dashes := strings.Join(root.find("legend").Texts, "|"), map[string]bool{}
	for id, status := range map[string]string{"a6": "accepted", "a4": "failed", "a5": "lease-lost"} {
		dashes[root.find(id).Rects[0].Dash] = true
		if status != "accepted" && !strings.Contains(root.find(id).Texts[1], status) || !strings.Contains(legend, status) {
			t.Errorf("%s is not named on %s and in the legend %s", status, id, legend)
		}
	}
	if len(dashes) != 3 {
		t.Errorf("three statuses have the outlines %v", dashes)
	}
	if strings.Contains(legend, "partial") {
		t.Errorf("the legend explains what does not occur: %s", legend)
	}
	if root.find("a12").Rects[0].Stroke == root.find("a6").Rects[0].Stroke {
		t.Error("pruned work is not greyed")
	}
}

func TestEveryFormatShowsMarksAndCuts(t *testing.T) {
	g := selected(t, story(), sel{Focus: []string{"a10"}, Up: new(1)})
	g.Nodes[1].Marks = lineage.Marks{Disputed: true, Contested: true, Pruned: true, Redacted: true}
	g.Nodes[1].Status = "embargoed"
	for _, format := range formats {
		text, cut := strings.ToLower(string(written(t, g, format))), "6 nodes one step further"
		if format == lineage.JSON {
			cut = `"beyond": 6`
		}
		for _, want := range []string{"vetoed", "tainted", "disputed", "contested", "the gauge was withdrawn", "pruned", "redacted", "embargoed", cut} {
			if format != lineage.PNG && format != lineage.PDF && !strings.Contains(text, want) {
				t.Errorf("%s lacks %q", format, want)
			}
		}
	}
}

func TestSameGraphSameBytes(t *testing.T) {
	for _, s := range []sel{{Focus: []string{"a6"}, Down: new(1)}, {Collapse: lineage.ByActor}, {Status: []string{"held"}}} {
		for _, format := range formats {
			if !bytes.Equal(written(t, selected(t, story(), s), format), written(t, selected(t, story(), s), format)) {
				t.Errorf("%s of %+v differs between runs", format, s)
			}
		}
	}
}

func TestLongAndBrokenTextIsTamed(t *testing.T) {
	g := story()
	g.Nodes[1].Label, g.Nodes[1].Actor = strings.Repeat("x", 64<<10), "e"+strings.Repeat("\u0301", 30_000)
	g.Nodes[3].Label, g.Nodes[3].Reason = "\x00\x1b[2J\xff\uffff\u202e", strings.Repeat("why ", 16<<10)
	for _, format := range formats {
		data := written(t, g, format)
		if format != lineage.PNG && format != lineage.PDF && bytes.ContainsAny(data, "\x00\x1b") {
			t.Errorf("%s holds a raw control character", format)
		}
		if slices.Contains([]lineage.Format{lineage.SVG, lineage.DOT, lineage.Mermaid}, format) && len(data) > 30_000 {
			t.Errorf("%s takes %d bytes", format, len(data))
		}
	}
	parseSVG(t, written(t, g, lineage.SVG))
}

func TestGraphvizReadsDOT(t *testing.T) {
	g := awkward()
	dot := exec.Command(testenv.Program(t, "dot"), "-Tsvg")
	dot.Stdin = bytes.NewReader(written(t, g, lineage.DOT))
	svg, err := dot.Output()
	if err != nil {
		t.Fatal(err)
	}
	drawn, edges := map[string]string{}, 0
	for _, shape := range parseSVG(t, svg).Groups[0].Groups {
		if shape.Class == "node" {
			drawn[shape.Title] = oneLine(strings.Join(shape.Texts, " "))
		} else {
			edges++
		}
	}
	for _, n := range g.Nodes {
		if !strings.HasPrefix(drawn[n.ID], oneLine(n.Label)+" ") {
			t.Errorf("%q became %q", n.Label, drawn[n.ID])
		}
	}
	if len(drawn) != len(g.Nodes) || edges != len(g.Edges) {
		t.Errorf("Graphviz saw %d nodes and %d edges", len(drawn), edges)
	}
}

func TestJSONRoundTrips(t *testing.T) {
	for _, want := range []*lineage.Graph{awkward(), selected(t, story(), sel{Focus: []string{"a6"}, Collapse: lineage.ByNeed})} {
		var got lineage.Graph
		if err := json.Unmarshal(written(t, want, lineage.JSON), &got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, &got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestPROVIsValid(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	schema, err := compiler.Compile(testenv.Data(t, "schemas", "prov-json.schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	grafted := story()
	grafted.Edges = append(grafted.Edges, lineage.Edge{From: "a2", To: "a8", Kind: lineage.Graft})
	for _, g := range []*lineage.Graph{grafted, awkward(), {}, selected(t, story(), sel{Focus: []string{"a6"}, Collapse: lineage.ByActor})} {
		doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(written(t, g, lineage.PROV)))
		if err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(doc); err != nil {
			t.Error(err)
		}
	}
}

func TestPROVSaysWhoMadeWhatFromWhat(t *testing.T) {
	read := func(g *lineage.Graph) (doc map[string]map[string]any) {
		if err := json.Unmarshal(written(t, g, lineage.PROV), &doc); err != nil {
			t.Fatal(err)
		}
		return doc
	}
	doc := read(story())
	for kind, want := range map[string]map[string]any{
		"wasDerivedFrom":    {"prov:usedEntity": "ledger:a8", "prov:generatedEntity": "ledger:a10"},
		"wasGeneratedBy":    {"prov:entity": "ledger:a10", "prov:activity": "ledger:c1009", "prov:time": "2026-03-01T09:00:09Z"},
		"used":              {"prov:activity": "ledger:c1009", "prov:entity": "ledger:a6"},
		"wasAssociatedWith": {"prov:activity": "ledger:c99", "prov:agent": "actor:dee", "prov:plan": "ledger:n3"},
		"wasAttributedTo":   {"prov:entity": "ledger:a10", "prov:agent": "actor:ana"},
	} {
		found := false
		for _, statement := range doc[kind] {
			fields := statement.(map[string]any)
			delete(fields, "prov:type")
			found = found || cmp.Equal(fields, want)
		}
		if !found {
			t.Errorf("no %s %v", kind, want)
		}
	}
	g := awkward()
	doc = read(g)
	for _, n := range g.Nodes {
		if got := doc["entity"]["ledger:"+n.ID].(map[string]any)["prov:label"]; got != n.Label {
			t.Errorf("%q became %q", n.Label, got)
		}
	}
}

func TestPNGIsTheSVGAtPrintResolution(t *testing.T) {
	var size struct {
		Width  int `xml:"width,attr"`
		Height int `xml:"height,attr"`
	}
	if err := xml.Unmarshal(written(t, story(), lineage.SVG), &size); err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(bytes.NewReader(written(t, story(), lineage.PNG)))
	if err != nil || img.Bounds().Dx() != 3*size.Width || img.Bounds().Dy() != 3*size.Height {
		t.Fatalf("got %v for %v, %v", img.Bounds(), size, err)
	}
	colours := map[string]bool{}
	for y := 0; y < img.Bounds().Dy(); y += 5 {
		for x := 0; x < img.Bounds().Dx(); x += 5 {
			r, g, b, _ := img.At(x, y).RGBA()
			colours[fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)] = true
		}
	}
	root := parseSVG(t, written(t, story(), lineage.SVG))
	for _, id := range []string{"a4", "a5", "a6"} {
		if !colours[root.find(id).Rects[0].Stroke] {
			t.Errorf("the outline of %s is not in the image", id)
		}
	}
}

func TestWriteRefuses(t *testing.T) {
	many := func(n int) *lineage.Graph {
		g, _ := lineage.Select(chain{length: n}, sel{})
		return g
	}
	dangling, twice := story(), story()
	dangling.Nodes, twice.Nodes[1].ID = dangling.Nodes[1:], "n1"
	for _, c := range []struct {
		graph *lineage.Graph
		opts  lineage.Options
		kind  error
		want  string
	}{
		{story(), lineage.Options{Format: "eps"}, lineage.ErrInvalid, "not a lineage format"},
		{story(), lineage.Options{Engine: "neato"}, lineage.ErrInvalid, "not an engine"},
		{story(), lineage.Options{Direction: "up"}, lineage.ErrInvalid, "not a direction"},
		{story(), lineage.Options{Format: lineage.HTML, Plain: true}, lineage.ErrInvalid, "for svg, png and pdf"},
		{story(), lineage.Options{Width: lineage.Length{Value: 3, Unit: "em"}}, lineage.ErrInvalid, "a width must be"},
		{many(1000), lineage.Options{Format: lineage.PDF, Engine: lineage.Layered}, lineage.ErrTooLarge, "page of a PDF"},
		{dangling, lineage.Options{}, lineage.ErrInvalid, `no node "n1"`},
		{twice, lineage.Options{}, lineage.ErrInvalid, "empty or taken"},
		{many(lineage.MaxPictureNodes + 1), lineage.Options{}, lineage.ErrTooLarge, "collapse"},
		{many(5001), lineage.Options{Engine: lineage.Graphviz}, lineage.ErrTooLarge, "--engine layered"},
		{many(1000), lineage.Options{Format: lineage.PNG, Engine: lineage.Layered}, lineage.ErrTooLarge, "as a PNG"},
	} {
		var out bytes.Buffer
		if err := lineage.Write(t.Context(), &out, c.graph, c.opts); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.want) || out.Len() > 0 {
			t.Errorf("got %v and %d bytes, want %q", err, out.Len(), c.want)
		}
	}
}

func TestFormatOf(t *testing.T) {
	for name, want := range map[string]lineage.Format{
		"a.svg": lineage.SVG, "A.PNG": lineage.PNG, "x/a.htm": lineage.HTML, "a.gv": lineage.DOT, "a.mmd": lineage.Mermaid,
		"a.json": lineage.JSON, "a.PROV.json": lineage.PROV, "a.pdf": lineage.PDF, "a.eps": "", "svg": "",
	} {
		if got, err := lineage.FormatOf(name); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
