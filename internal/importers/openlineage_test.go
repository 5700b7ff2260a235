package importers

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

// event writes an event of a run that is named like its job. Datasets are separated by spaces.
func event(kind string, minute int, run, inputs, outputs string) string {
	list := func(names string) string {
		var datasets []string
		for name := range strings.FieldsSeq(names) {
			datasets = append(datasets, fmt.Sprintf(`{"namespace":"db","name":%q}`, name))
		}
		return strings.Join(datasets, ",")
	}
	when := time.Date(2026, 3, 2, 9, minute, 0, 0, time.UTC).Format(time.RFC3339)
	return fmt.Sprintf(`{"eventType":%q,"eventTime":%q,"run":{"runId":%q},"job":{"namespace":"n","name":%[3]q},"inputs":[%s],"outputs":[%s]}`+"\n",
		kind, when, run, list(inputs), list(outputs))
}

func eventFile(t testing.TB, events ...string) string {
	path := filepath.Join(t.TempDir(), "events")
	write(t, path, strings.Join(events, ""))
	return path
}

func TestEventsInAnyOrderAndContainerGiveOneGraph(t *testing.T) {
	events := linesOf(t, filepath.Join(fixture(t), "openlineage.jsonl"))
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 6 {
		random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		path := eventFile(t, slices.Concat(events, events[:3])...)
		switch round % 3 {
		case 1:
			path = eventFile(t, "[", strings.Join(events, ","), "]")
		case 2:
			path = t.TempDir()
			for i, e := range events {
				write(t, filepath.Join(path, fmt.Sprint(i, ".JSON")), e)
			}
		}
		l := ledgertest.New(t)
		importPath(t, l, path)
		wantGraph(t, l, "raw@00 for raw*", "orders@01 for load from raw@00", "orders@03 for dedupe from orders@01",
			"(FAIL: division by zero) for report from orders@03", "totals@07 for report from orders@03")
		if got := content(t, l, artifacts(t, l)[1].ID); !slices.Contains(events, got+"\n") || !strings.Contains(got, "COMPLETE") {
			t.Fatalf("the bytes are %s", got)
		}
	}
}

func TestWhichVersionARunRead(t *testing.T) {
	for name, c := range map[string]struct{ events, want []string }{
		"a write during the run is too late": {
			[]string{event("COMPLETE", 1, "w1", "", "t"), event("START", 2, "r", "", ""), event("COMPLETE", 3, "w2", "", "t"), event("COMPLETE", 4, "r", "t", "u")},
			[]string{"t@01 for w1", "t@03 for w2", "u@04 for r from t@01"},
		},
		"unless the run reports the read after it": {
			[]string{event("START", 2, "r", "", ""), event("COMPLETE", 3, "w", "", "t"), event("RUNNING", 4, "r", "t", ""), event("COMPLETE", 5, "r", "", "u")},
			[]string{"t@03 for w", "u@05 for r from t@03"},
		},
		"a writer at the same instant comes first": {
			[]string{event("COMPLETE", 1, "a", "t", "u"), event("COMPLETE", 1, "z", "", "t")},
			[]string{"t@01 for z", "u@01 for a from t@01"},
		},
		"two runs that feed each other at one instant make no cycle": {
			[]string{event("COMPLETE", 1, "a", "t", "u"), event("COMPLETE", 1, "b", "u", "t")},
			[]string{"u@01 for u*", "t@01 for b from u@01", "u@01 for a from t@01"},
		},
		"a table that is rewritten from nothing has a source": {
			[]string{event("START", 1, "a", "t", ""), event("COMPLETE", 2, "a", "t", "t v")},
			[]string{"t@01 for t*", "t@02 for a from t@01", "v@02 for a from t@01"},
		},
		"an aborted write is no version": {
			[]string{event("COMPLETE", 1, "a", "", "t"), event("abort", 2, "b", "", "t"), event("COMPLETE", 3, "c", "t", "")},
			[]string{"t@01 for a", "(ABORT) for b", "c for c from t@01"},
		},
		"a retry under one id is another attempt": {
			[]string{event("START", 1, "a", "", "x"), event("FAIL", 2, "a", "", ""), event("START", 3, "a", "", ""), event("COMPLETE", 4, "a", "", "t")},
			[]string{"(FAIL) for a", "t@04 for a"},
		},
		"a failure after completion is kept": {
			[]string{event("COMPLETE", 1, "a", "", "t"), event("COMPLETE", 2, "a", "", ""), event("FAIL", 3, "a", "", "")},
			[]string{"t@01 for a", "(FAIL) for a"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			l, path := ledgertest.New(t), eventFile(t, c.events...)
			importPath(t, l, path)
			wantGraph(t, l, c.want...)
			if again, _ := importPath(t, l, path); again.Events != 0 {
				t.Fatalf("importing again added %+v", again)
			}
		})
	}
}

func TestLaterImportsBuildOnEarlierOnes(t *testing.T) {
	l := ledgertest.New(t)
	monday := []string{event("COMPLETE", 1, "w1", "", "t"), event("COMPLETE", 8, "w2", "", "t"), event("START", 9, "slow", "t", "")}
	if _, warnings := importPath(t, l, eventFile(t, monday...)); !strings.Contains(warnings, ":3: run slow of slow has not ended") {
		t.Fatalf("warned %q", warnings)
	}
	importPath(t, l, eventFile(t, event("COMPLETE", 5, "between", "t", "u")))
	importPath(t, l, eventFile(t, append(monday, event("COMPLETE", 10, "slow", "", "v"))...))
	importPath(t, l, eventFile(t, append(monday, event("COMPLETE", 10, "slow", "", "v"), event("OTHER", 11, "slow", "", "w"))...))
	wantGraph(t, l, "t@01 for w1", "t@08 for w2", "u@05 for between from t@01", "v@10 for slow from t@08", "w@10 for slow from t@08")
}

func TestAParentRunBecomesTheParentNeed(t *testing.T) {
	under := func(parent, e string) string {
		return strings.Replace(e, `"run":{`, `"run":{"facets":{"parent":{"run":{"runId":"`+parent+`"}}},`, 1)
	}
	l := ledgertest.New(t)
	added, _ := importPath(t, l, eventFile(t,
		under("DAG", event("COMPLETE", 1, "task", "", "")), under("gone", event("COMPLETE", 2, "dag", "", ""))))
	if task := l.Need("n3"); task.Subject != "task" || task.Parent != "n2" || added.MissingParents["n2"] != "gone" {
		t.Errorf("the task is %+v, and the notes are %v", task, added.MissingParents)
	}
	importPath(t, l, eventFile(t, event("START", 0, "gone", "", "")))
	if dag := l.Need("n2"); dag.Parent == "" || dag.Attrs["missing_parents"] != "" {
		t.Errorf("once its parent has come, the run is %+v", dag)
	}
}

func names(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprint(&b, " warehouse/clicks/day=2026-03-01/part-00000-c000.snappy.parquet/of/a/rather/long/name/", i)
	}
	return b.String()
}

func TestARunWithManyInputs(t *testing.T) {
	l := ledgertest.New(t)
	added, _ := importPath(t, l, eventFile(t, event("COMPLETE", 1, "a", names(10_500), "t")))
	if a, err := l.GetArtifact(t.Context(), "t"); err != nil || len(a.Parents) != 10_500 || added.Artifacts != 10_501 {
		t.Fatalf("%d parents, %d artifacts, %v", len(a.Parents), added.Artifacts, err)
	}
}

func TestARunPastTheLimitsIsRefused(t *testing.T) {
	for want, e := range map[string]string{
		"10001 outputs are over": event("COMPLETE", 1, "a", "", names(10_001)),
		"50001 inputs are over":  event("COMPLETE", 1, "a", names(50_001), ""),
		"over the limit of 16":   event("COMPLETE", 1, strings.Repeat("a", 20_000), "", ""),
	} {
		if _, err := Read(eventFile(t, e), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func chainOfRuns(t testing.TB, runs int) string {
	events := make([]string, runs)
	for i := range events {
		events[i] = event("COMPLETE", i, fmt.Sprint("run", i), fmt.Sprint("t", i%50), fmt.Sprint("t", (i+1)%50))
	}
	return eventFile(t, events...)
}

func TestLargeImportsAtOnceAddEachThingOnce(t *testing.T) {
	const runs = 900
	p, err := Read(chainOfRuns(t, runs), Options{})
	ledgertest.Check(t, err)
	defer p.Close()
	l := ledgertest.New(t)
	added := make([]ledger.Imported, 3)
	var group sync.WaitGroup
	for i := range added {
		handle := l.Another()
		group.Go(func() {
			var err error
			if added[i], err = Apply(t.Context(), handle.Ledger, p, func(int, int) {}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	total := ledger.Imported{MissingParents: map[string]string{}}
	for _, some := range added {
		total.Add(some)
	}
	if total.Artifacts != runs+1 || total.ParentLinks != runs || l.Audit().Events != 1+3+5*runs {
		t.Fatalf("added %+v", total)
	}
	l.WantSound()
}

// Each run has a START and a COMPLETE, which both list its datasets.
func BenchmarkImportOpenLineage(b *testing.B) {
	for _, n := range []int{2000, 20_000, 200_000} {
		b.Run(fmt.Sprint(n, "events"), func(b *testing.B) {
			events := make([]string, n)
			for i := range events {
				run := i / 2
				e := event([]string{"START", "COMPLETE"}[i%2], i, fmt.Sprint("job", run%50), fmt.Sprint("t", run%50), fmt.Sprint("t", (run+1)%50))
				events[i] = strings.Replace(e, `"runId":"`, fmt.Sprintf(`"runId":"%030d`, run), 1)
			}
			path := eventFile(b, events...)
			for b.Loop() {
				importPath(b, ledgertest.New(b), path)
			}
			b.ReportMetric(float64(n*b.N)/b.Elapsed().Seconds(), "events/s")
		})
	}
}

func BenchmarkImportAgain(b *testing.B) {
	l, path := ledgertest.New(b), chainOfRuns(b, 10_000)
	importPath(b, l, path)
	for b.Loop() {
		importPath(b, l, path)
	}
}
