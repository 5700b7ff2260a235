package lineage_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/record/record/lineage"
)

// analysis is a pipeline with 600 inputs, of which one changed before each later run.
func analysis(runs int) *builder {
	var b builder
	zones, scripts := b.sources(numbered("data/tz/zone%d", 598)...), b.sources("parse.py", "fit.py", "plot.R")
	table := b.sources("data/countries.csv")
	for run := range runs {
		if run > 0 {
			zones[run] = b.sources(fmt.Sprint("data/tz/zone", run))[0]
		}
		rules := b.run("make rules.csv", append(slices.Clone(zones), scripts[0]), "rules.csv")
		regions := b.run("split by region", append(rules, table...), numbered("regions/r%d.csv", 12)...)
		var fits []string
		for i, region := range regions {
			fits = append(fits, b.run(fmt.Sprintf("make fits/r%d.json", i), []string{region, scripts[1]}, fmt.Sprintf("fits/r%d.json", i))...)
		}
		b.run("make figure.pdf", append(fits, scripts[2]), "figure.pdf", "table.tex")
	}
	return &b
}

func (b *builder) newest(path string) *lineage.Node {
	for i := range slices.Backward(b.Nodes) {
		if b.Nodes[i].Path == path {
			return &b.Nodes[i]
		}
	}
	return nil
}

func drawn(t testing.TB, g *lineage.Graph, opts lineage.Options) (data []byte, notes string) {
	t.Helper()
	var out bytes.Buffer
	opts.Engine, opts.Notify = lineage.Layered, func(note string) { notes += note }
	if err := lineage.Write(t.Context(), &out, g, opts); err != nil {
		t.Fatal(err)
	}
	return out.Bytes(), notes
}

// boxes returns the text of each box of a plain picture.
func boxes(t *testing.T, g *lineage.Graph, opts lineage.Options) (texts []string) {
	t.Helper()
	opts.Plain = true
	svg, _ := drawn(t, g, opts)
	for _, shape := range parseSVG(t, svg).Groups {
		if strings.HasPrefix(shape.Class, "node") {
			texts = append(texts, strings.Join(shape.Texts, "|"))
		}
	}
	slices.Sort(texts)
	return texts
}

func wantBoxes(t *testing.T, g *lineage.Graph, opts lineage.Options, want ...string) {
	t.Helper()
	slices.Sort(want)
	if diff := cmp.Diff(want, boxes(t, g, opts)); diff != "" {
		t.Error(diff)
	}
}

func TestAPipelineThatRanThreeTimesIsDrawnOnce(t *testing.T) {
	g := selected(t, &analysis(3).Graph, sel{})
	wantBoxes(t, g, lineage.Options{},
		"data/tz/ (598 files)|+2 older", "parse.py", "rules.csv|+2 older", "data/countries.csv", "split by region", "regions/ (12 files)|+24 older",
		"fit.py (12 steps)", "fits/ (12 files)|+24 older", "plot.R", "figure.pdf|+2 older", "table.tex|+2 older")
	all := boxes(t, g, lineage.Options{AllVersions: true})
	if n := len(slices.DeleteFunc(all, func(text string) bool { return text != "figure.pdf|older version" })); n != 2 {
		t.Errorf("all versions has %d older figures", n)
	}
	if dot := written(t, g, lineage.DOT); bytes.Count(dot, []byte("fillcolor")) != len(g.Nodes) {
		t.Error("DOT does not keep every node")
	}
}

func TestTheWorkspaceSaysWhichVersionIsCurrent(t *testing.T) {
	var b builder
	first := b.run("first way", b.sources("in.csv"), "out.csv")
	b.run("second way", b.sources("other.csv"), "out.csv")
	wantBoxes(t, &b.Graph, lineage.Options{}, "other.csv", "second way", "out.csv|+1 older")
	wantBoxes(t, &b.Graph, lineage.Options{Current: map[string]lineage.Version{"out.csv": {ID: first[0]}}}, "in.csv", "first way", "out.csv|+1 older")
	wantBoxes(t, selected(t, &b.Graph, sel{Focus: first}), lineage.Options{Current: map[string]lineage.Version{"out.csv": {ID: b.last().ID}}},
		"in.csv", "first way", "out.csv|older version")
}

func TestAnArrowSaysThatAnOlderVersionWasUsed(t *testing.T) {
	var b builder
	old := b.sources("in.csv")
	digest := b.last().Digest
	b.last().Vetoed = true
	b.run("count", old, "n.txt")
	b.last().Tainted = true
	b.sources("in.csv")
	wantBoxes(t, &b.Graph, lineage.Options{}, "in.csv|+1 older: 1 vetoed", "count", "n.txt|TAINTED")
	for _, same := range []bool{false, true} {
		if same {
			b.last().Digest = digest
		}
		if svg, _ := drawn(t, &b.Graph, lineage.Options{}); bytes.Contains(svg, []byte("an older version was used")) == same {
			t.Errorf("with the same bytes: %v", same)
		}
	}
}

func TestRunsThatRemadeOnlySomeOutputsAreOneBox(t *testing.T) {
	var b builder
	var fits []string
	for run := range 3 {
		parts := b.run("split", b.sources("in.csv"), numbered("parts/%d.csv", 6)...)
		for i, part := range parts {
			if fit := fmt.Sprintf("fits/%d.txt", i); run == 0 {
				fits = append(fits, b.run("make "+fit, []string{part}, fit)...)
			} else if i == run {
				fits[i] = b.run("make "+fit, []string{part}, fit)[0]
			}
		}
	}
	g := selected(t, &b.Graph, sel{Focus: b.run("sum", fits, "sum.txt")})
	wantBoxes(t, g, lineage.Options{}, "in.csv|+2 older", "split (3 steps)", "parts/ (6 files)", "make fits/*.txt (6 steps)", "fits/ (6 files)", "sum", "sum.txt")
}

func TestAFileThatWasChangedInPlaceKeepsItsMaking(t *testing.T) {
	var b builder
	file := b.run("fetch", nil, "a.csv")
	for range 3 {
		file = b.run("append", file, "a.csv")
	}
	b.edge(file[0], b.sources("a.csv")[0], lineage.Derives)
	wantBoxes(t, &b.Graph, lineage.Options{}, "fetch", "append (3 steps)", "a.csv|+4 older|edited since it was made")
}

func TestResultsOfPostedNeedsAreNoVersionsOfEachOther(t *testing.T) {
	var b builder
	for _, subject := range []string{"moths", "bats"} {
		b.artifact(b.need(subject, "fulfilled"), "result.json", "accepted", "ana")
		b.last().Path = "result.json"
	}
	wantBoxes(t, &b.Graph, lineage.Options{}, "moths", "bats", "result.json", "result.json")
}

func TestNoFoldHidesAFailureOrAMark(t *testing.T) {
	var b builder
	script := b.sources("qc.py")[0]
	for i, raw := range b.sources(numbered("raw/s%d.fq", 41)...) {
		b.run(fmt.Sprintf("make s%d/qc.txt", i), []string{script, raw}, fmt.Sprintf("s%d/qc.txt", i))
	}
	log := b.last()
	log.Path, log.Label, log.Status, log.Reason = "", "stderr.txt", "failed", "exit status 1"
	b.Nodes[len(b.Nodes)-2].Status, b.Nodes[len(b.Nodes)-3].Status = "failed", "parked"
	b.newest("raw/s7.fq").Vetoed, b.newest("raw/s7.fq").Remarks = true, []lineage.Remark{{Mark: "vetoed", Reason: "swapped"}}
	b.newest("s7/qc.txt").Tainted = true
	wantBoxes(t, &b.Graph, lineage.Options{},
		"raw/ (40 files)|1 of 40 vetoed|s7.fq: swapped", "qc.py (40 steps)", "s*/qc.txt (40 files)|1 of 40 tainted", "raw/s40.fq", "qc.py|failed|exit status 1")

	collapsed := string(written(t, selected(t, &b.Graph, sel{Collapse: lineage.ByType}), lineage.SVG))
	if !strings.Contains(collapsed, "1 of 41 vetoed") || strings.Contains(collapsed, "VETOED") {
		t.Error("a collapsed group does not count its marks")
	}
}

// Whatever is left out or folded, each mark and each failure that the graph has is named in some box.
func TestRandomPipelinesShowEveryMark(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 3))
		var b builder
		files := b.sources(append(numbered("in/%d.csv", 8), "go.py")...)
		for range 20 {
			inputs := slices.DeleteFunc(slices.Clone(files), func(string) bool { return random.IntN(len(files)) > 1 })
			files = append(files, b.run("make it.csv", inputs, numbered(fmt.Sprint("d", random.IntN(4), "/%d.csv"), 1+random.IntN(6))...)...)
		}
		for _, set := range []func(n *lineage.Node){
			func(n *lineage.Node) { n.Vetoed = true }, func(n *lineage.Node) { n.Disputed = true }, func(n *lineage.Node) { n.Status = "rejected" },
		} {
			id := files[random.IntN(len(files))]
			set(&b.Nodes[slices.IndexFunc(b.Nodes, func(n lineage.Node) bool { return n.ID == id })])
		}
		ways := []lineage.Options{{}}
		if seed%8 == 0 {
			ways = append(ways, lineage.Options{Width: lineage.Length{Value: 40, Unit: "mm"}, Direction: lineage.Down})
		}
		for _, opts := range ways {
			text := strings.ToLower(strings.Join(boxes(t, &b.Graph, opts), " "))
			for _, word := range []string{"vetoed", "disputed", "rejected"} {
				if !strings.Contains(text, word) {
					t.Errorf("seed %d: no %s in %s", seed, word, text)
				}
			}
		}
	}
}

func TestAStepIsNamedByItsProgramAndScriptAlone(t *testing.T) {
	for want, command := range map[string][]string{
		"python3 fit.py":  {"/opt/env/bin/python3", "-u", "fit.py", "--token", "secret"},
		"fit.py":          {"./fit.py", "secret"},
		"python3 fit.py ": {"sh", "-c", "python3 fit.py secret > out.csv"},
		"bash|fit.py":     {"bash", "-c", "KEY=secret make"},
	} {
		var b builder
		b.run("make out.csv", b.sources("fit.py"), "out.csv")
		wantBoxes(t, &b.Graph, lineage.Options{Command: func(string) []string { return command }}, append(strings.Split(strings.TrimSpace(want), "|"), "out.csv")...)
	}
}

func TestARunWithNoStepIsDrawnAsOne(t *testing.T) {
	var b builder
	inputs := b.sources(numbered("in/%d", 5)...)
	run := b.implicit("tabulate")
	b.last().Type = "run"
	for _, name := range numbered("out/%d.csv", 5) {
		b.artifact(run, name, "accepted", "ana", inputs...)
	}
	wantBoxes(t, &b.Graph, lineage.Options{}, "in/ (5 files)", "tabulate", "out/ (5 files)")
}

func TestAPlainPictureHasNoCaptionAndNoIDs(t *testing.T) {
	ids := regexp.MustCompile(`\b[ani][0-9]+\b`)
	g := selected(t, story(), sel{Focus: []string{"a6"}})
	if svg, _ := drawn(t, g, lineage.Options{Plain: true}); ids.Match(svg) || bytes.Contains(svg, []byte("Lineage")) || !bytes.Contains(svg, []byte("built on vetoed work")) {
		t.Errorf("got %s", svg)
	}
	for _, plain := range []bool{false, true} {
		if svg, _ := drawn(t, g, lineage.Options{Plain: plain, Title: "Floods <1900>"}); !bytes.Contains(svg, []byte(">Floods &lt;1900&gt;</text>")) {
			t.Error("the title is not drawn")
		}
	}
}

func TestImportedJobsAreDrawnAsAPersonWould(t *testing.T) {
	var b builder
	parent := b.need("nightly", "fulfilled")
	job := func(name, output string, inputs ...string) string {
		need := b.need(name, "fulfilled", parent)
		b.last().Agent = "dbt"
		result := b.artifact(need, output, "accepted", "ana", inputs...)
		if output == name {
			b.last().Type = "run-event"
		}
		return result
	}
	orders := job("build orders", "orders", job("stage orders", "staged"))
	for _, test := range []string{"unique", "not_null", "positive"} {
		job("orders."+test, "orders."+test, orders)
	}
	wantBoxes(t, &b.Graph, lineage.Options{}, "nightly|exposed 5 needs", "stage orders", "staged", "build orders", "orders", "orders.* (3 needs)")
	if svg, _ := drawn(t, &b.Graph, lineage.Options{}); bytes.Count(svg, []byte(`data-from="n1"`)) != 1 {
		t.Error("the parent job has an arrow to a job that follows from another")
	}
}

func TestAReproductionIsANoteOnItsStep(t *testing.T) {
	var b builder
	b.run("count", b.sources("in.csv"), "n.txt")
	step := &b.Nodes[len(b.Nodes)-2]
	step.Reproduced, step.InputsChanged = []lineage.Reproduction{{Claim: "c50", Actor: "ben"}}, true
	b.artifact(step.Need, "n.txt", "accepted", "ben")
	b.last().Claim = "c50"
	wantBoxes(t, &b.Graph, lineage.Options{}, "in.csv", "count|reproduced|inputs changed during the run", "n.txt")
}

func TestImportedRunsOfJobsAreDrawnOnce(t *testing.T) {
	var b builder
	for range 2 {
		job := func(parent, name, output string, inputs ...string) []string {
			first := len(b.Nodes)
			made := b.run(name, inputs, "db/"+output)
			if b.last().Label = output; output == name {
				b.last().Type = "run-event"
			}
			for i := first; i < len(b.Nodes); i++ {
				b.Nodes[i].Namespace, b.Nodes[i].Agent, b.Nodes[i].Recipe = "db", "dbt", ""
			}
			if parent != "" {
				b.edge(parent, b.Nodes[first].ID, lineage.Exposes)
			}
			return made
		}
		job("", "nightly", "nightly")
		parent := b.last().Need
		orders := job(parent, "build orders", "orders", job(parent, "stage orders", "staged")...)
		for _, test := range []string{"orders.unique", "orders.not_null", "orders.positive"} {
			job(parent, test, test, orders...)
		}
	}
	wantBoxes(t, &b.Graph, lineage.Options{}, "nightly|exposed 5 steps", "stage orders", "staged|+1 older", "build orders", "orders|+1 older", "orders.* (3 steps)")
}
