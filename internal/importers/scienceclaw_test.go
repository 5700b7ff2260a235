package importers

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/ledger"
)

var (
	runGraph = []string{
		"art-image for Image*",
		"(the image is too dark) for trace the leaf",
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
			reasons = append(reasons, attempts.Items[0].Attrs["source_agent"]+" "+attempts.Items[0].Reason[:54]+", then "+attempts.Items[1].Status)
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
