package importers

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/printed"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

var (
	runGraph = []string{
		"art-image for Image*",
		"(the claim was given back after an error: the image is too dark) for trace the leaf",
		"art-outline for trace the leaf from art-image",
	}
	storeGraph = []string{
		"survey for Two papers on leaf shape*",
		"gene for maple rbcL from survey",
		"gene-again for maple rbcL* from survey",
		"report for Leaf shape follows the clade* from gene without lost",
	}
)

func linesOf(t testing.TB, path string) []string {
	t.Helper()
	data, err := os.ReadFile(path)
	ledgertest.Check(t, err)
	return slices.Collect(strings.Lines(string(data)))
}

func TestARealRunKeepsItsLinesAgentsAndFailures(t *testing.T) {
	dir := testenv.Data(t, "scienceclaw", "mechanobiology_force_paths")
	l := ledgertest.New(t)
	importPath(t, l, dir)
	var lines, reasons []string
	for _, a := range artifacts(t, l) {
		if a.Status == "failed" {
			attempts, err := l.ListAttempts(t.Context(), ledger.ListAttemptsRequest{Need: a.Need})
			ledgertest.Check(t, err)
			reasons = append(reasons, attempts.Items[0].Attrs["source_agent"]+" "+strings.TrimPrefix(printed.Reason(t.Context(), (*op.Handle)(l.Ledger), attempts.Items[0]), attempts.Items[0].Reason+": ")[:54]+", then "+attempts.Items[1].Status)
			continue
		}
		line := content(t, l, a.ID)
		for field, attr := range map[string]string{"id": "source_id", "producer_agent": "source_agent", "timestamp": "source_time"} {
			if !strings.Contains(line, `"`+field+`": "`+a.Attrs[attr]+`"`) {
				t.Errorf("%s has the %s %q", a.ID, attr, a.Attrs[attr])
			}
		}
		lines = append(lines, line+"\n")
	}
	if !slices.Equal(lines, linesOf(t, filepath.Join(dir, "artifacts.jsonl"))) {
		t.Error("the artifacts' bytes are not the source's lines")
	}
	if want := []string{
		"ParityDescriptorAgent Missing required input type AdhesionInvariantDescripto, then fulfilled",
		"FormalValidatorAgent Missing required input type AlternativeForcePathModel , then fulfilled",
	}; !slices.Equal(reasons, want) {
		t.Errorf("the failures are %q", reasons)
	}
}

func TestFilesAsPeopleSaveThemGiveTheSameLedger(t *testing.T) {
	clean := ledgertest.New(t)
	importPath(t, clean, fixture(t))
	wantGraph(t, clean, slices.Concat(runGraph, storeGraph)...)
	for name, resave := range map[string]func(string) string{
		"CRLF and BOM": func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
		"blank lines":  func(s string) string { return "\n" + strings.ReplaceAll(strings.TrimSpace(s), "\n", "\n \n") },
		"UTF-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
	} {
		dir := fixture(t)
		for _, pattern := range []string{"*/*.jsonl", "*/*/*.jsonl"} {
			paths, _ := filepath.Glob(filepath.Join(dir, pattern))
			for _, path := range paths {
				edit(t, path, resave)
			}
		}
		l := ledgertest.New(t)
		importPath(t, l, dir)
		if !slices.EqualFunc(artifacts(t, l), artifacts(t, clean), func(a, b ledger.Artifact) bool { return a.ID == b.ID && a.Digest == b.Digest }) {
			t.Errorf("%s: the artifacts differ", name)
		}
	}
}

func TestARunThatGrowsAddsOnlyWhatIsNew(t *testing.T) {
	whole, growing := filepath.Join(fixture(t), "run"), t.TempDir()
	l := ledgertest.New(t)
	for _, stage := range []struct {
		artifacts, needs, claims, events, added int
		warning                                 string
	}{
		{1, 1, 0, 0, 4, ""},
		{1, 1, 1, 1, 2, "has no result and was not given back"},
		{1, 1, 1, 1, 0, "has no result and was not given back"},
		{1, 1, 2, 2, 2, ""},
		{2, 3, 3, 2, 3, ""},
		{2, 3, 3, 2, 0, ""},
	} {
		for name, n := range map[string]int{"artifacts": stage.artifacts, "needs.index": stage.needs, "claims": stage.claims, "events": stage.events} {
			write(t, filepath.Join(growing, name+".jsonl"), strings.Join(linesOf(t, filepath.Join(whole, name+".jsonl"))[:n], ""))
		}
		added, warnings := importPath(t, l, growing)
		if added.Events != stage.added || !strings.HasSuffix(warnings, stage.warning) || (warnings == "") != (stage.warning == "") {
			t.Fatalf("%+v: added %d events, and warned %q", stage, added.Events, warnings)
		}
	}
	wantGraph(t, l, runGraph...)
}

func TestARunSurvivesWhatItLacks(t *testing.T) {
	for file, failure := range map[string]string{
		"claims.jsonl":      runGraph[1],
		"needs.index.jsonl": runGraph[1],
		"events.jsonl":      "(the claim was given back, and the run does not say why) for trace the leaf",
	} {
		dir := filepath.Join(fixture(t), "run")
		write(t, filepath.Join(dir, file), "")
		l := ledgertest.New(t)
		importPath(t, l, dir)
		wantGraph(t, l, runGraph[0], failure, runGraph[2])
	}
}

func TestParentsComeFirstWhateverTheClocksSay(t *testing.T) {
	dir := filepath.Join(fixture(t), "run")
	edit(t, filepath.Join(dir, "artifacts.jsonl"), replace(`"timestamp": "2026`, `"timestamp": "2031`))
	edit(t, filepath.Join(dir, "claims.jsonl"), replace(`"timestamp": "2026`, `"timestamp": "2040`))
	l := ledgertest.New(t)
	importPath(t, l, dir)
	wantGraph(t, l, runGraph...)
}

func TestANeedThatFailedOftenIsStillFulfilled(t *testing.T) {
	dir := filepath.Join(fixture(t), "run")
	claims := linesOf(t, filepath.Join(dir, "claims.jsonl"))
	write(t, filepath.Join(dir, "claims.jsonl"), strings.Repeat(claims[0]+claims[1], 7)+claims[2])
	l := ledgertest.New(t)
	added, _ := importPath(t, l, dir)
	if need := l.Need("n5"); added.FailedAttempts != 7 || added.NeedsMade != 1 || need.Status != "fulfilled" {
		t.Fatalf("added %+v, and the need is %+v", added, need)
	}
}

func TestStoresImportedOneByOneAreLinked(t *testing.T) {
	dir := filepath.Join(fixture(t), "stores")
	ana := filepath.Join(dir, "ana", "store.jsonl")
	lines := linesOf(t, ana)
	l := ledgertest.New(t)
	write(t, ana, lines[0])
	importPath(t, l, ana)
	importPath(t, l, filepath.Join(dir, "bo"))
	write(t, ana, lines[0]+lines[1])
	if added, warnings := importPath(t, l, dir); added.Artifacts != 1 || len(added.MissingParents) != 1 || warnings != "" {
		t.Fatalf("added %+v, and warned %q", added, warnings)
	}
	wantGraph(t, l, storeGraph...)
}

func TestAResultForANeedThatIsTakenGetsACopyOfIt(t *testing.T) {
	dir := filepath.Join(fixture(t), "stores")
	l := ledgertest.New(t)
	importPath(t, l, filepath.Join(dir, "ana"))
	grant := l.Take("n5")
	importPath(t, l, dir)
	l.Fulfil(grant, "made here")
	copies := 0
	for _, a := range artifacts(t, l) {
		if l.Need(a.Need).Attrs["repeats"] == "n5" {
			copies++
		}
	}
	if copies != 2 {
		t.Fatalf("%d results have a copy of the need; want 2", copies)
	}
}

func TestLongAndOddTextsAreFitted(t *testing.T) {
	dir := filepath.Join(fixture(t), "stores")
	long := strings.Repeat("葉", 50_000)
	edit(t, filepath.Join(dir, "ana", "store.jsonl"), replace("Two papers", long))
	edit(t, filepath.Join(dir, "ana", "store.jsonl"), replace(`"papers"`, `" two\n\u001blines`+long+`"`))
	l := ledgertest.New(t)
	importPath(t, l, dir)
	if a := artifacts(t, l)[0]; !strings.HasPrefix(a.Type, "two lines葉") || !strings.HasSuffix(a.Attrs["summary"], "葉…") || !strings.Contains(content(t, l, a.ID), long) {
		t.Fatalf("got the type %q", a.Type)
	}
}

// export writes a run export of artifacts that are given as "ID MINUTE PARENT...".
func export(t *testing.T, dir string, artifacts ...string) string {
	var lines string
	for _, a := range artifacts {
		words := strings.Fields(a)
		parents := strings.ReplaceAll(fmt.Sprintf("%q", words[2:]), " ", ",")
		lines += fmt.Sprintf(`{"id":%q,"type":"t","timestamp":"2026-03-01T10:%s:00Z","payload":1,"content_hash":"%x","parent_ids":%s}`+"\n",
			words[0], words[1], sha256.Sum256([]byte("1")), parents)
	}
	ledgertest.Check(t, os.MkdirAll(dir, 0o777))
	write(t, filepath.Join(dir, "artifacts.jsonl"), lines)
	return dir
}

func TestParentsInOtherExportsAreLinked(t *testing.T) {
	top := t.TempDir()
	child := export(t, filepath.Join(top, "a"), "child 30 parent lost", "grandchild 31 child")
	parent := export(t, filepath.Join(top, "b"), "parent 20 root")
	root := export(t, filepath.Join(top, "c"), "root 10")
	for _, order := range [][]string{{top}, {root, parent, child}, {child, parent, root}, {child, top}} {
		l := ledgertest.New(t)
		for _, path := range order {
			importPath(t, l, path)
		}
		wantGraph(t, l, "root for t*", "parent for t* from root", "child for t* from parent without lost", "grandchild for t* from child")
		if again, _ := importPath(t, l, top); again.Events != 0 {
			t.Errorf("importing again added %+v", again)
		}
		ids := map[string]string{}
		for _, a := range artifacts(t, l) {
			ids[a.Attrs["source_id"]] = a.ID
		}
		impact, err := l.Impact(t.Context(), ledger.ImpactRequest{ID: ids["root"]})
		if err != nil || len(impact.Items) != 3 || impact.Items[2].ID != ids["grandchild"] || impact.Items[2].Depth != 3 {
			t.Errorf("the impact is %+v, %v", impact, err)
		}
		g, err := l.Lineage(t.Context(), ledger.LineageRequest{Selection: lineage.Selection{Focus: []string{ids["root"]}, To: ids["grandchild"], ArtifactsOnly: true}})
		if err != nil || len(g.Nodes) != 4 {
			t.Errorf("the paths are %+v, %v", g, err)
		}
	}
}

func TestOfParentsWithOneIDTheLastBeforeTheChildIsLinked(t *testing.T) {
	top := t.TempDir()
	for _, minute := range []string{"10", "20", "40"} {
		export(t, filepath.Join(top, "runs", minute), "parent "+minute)
	}
	child := export(t, filepath.Join(top, "child"), "child 30 parent")
	for _, order := range [][]string{{top}, {filepath.Join(top, "runs"), child}} {
		l := ledgertest.New(t)
		for _, path := range order {
			importPath(t, l, path)
		}
		all := artifacts(t, l)
		parent, err := l.GetArtifact(t.Context(), all[slices.IndexFunc(all, func(a ledger.Artifact) bool { return len(a.Parents) > 0 })].Parents[0])
		if err != nil || parent.Attrs["source_time"] != "2026-03-01T10:20:00Z" {
			t.Errorf("the parent is %+v, %v", parent, err)
		}
	}
}

func TestALateParentMakesNoCycle(t *testing.T) {
	l := ledgertest.New(t)
	importPath(t, l, export(t, t.TempDir(), "a 10 b"))
	importPath(t, l, export(t, t.TempDir(), "b 20 a"))
	wantGraph(t, l, "a for t* without b", "b for t* from a")
}
