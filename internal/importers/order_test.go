package importers

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/importers/source"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

func send(t testing.TB, l *ledgertest.Ledger, events ...string) ledger.Imported {
	t.Helper()
	s, err := ReadEvents("events", []byte(strings.Join(events, "\n")))
	ledgertest.Check(t, err)
	defer s.Close()
	added, err := Apply(t.Context(), l.Ledger, s, func(int, int) {})
	ledgertest.Check(t, err)
	return added
}

// shape lists a ledger's nodes and edges by what they stand for, with none of its ids.
func shape(t testing.TB, l *ledgertest.Ledger) (lines []string) {
	t.Helper()
	g, err := l.Lineage(t.Context(), ledger.LineageRequest{})
	ledgertest.Check(t, err)
	nodes, names := map[string]lineage.Node{}, map[string]string{}
	for _, n := range g.Nodes {
		nodes[n.ID] = n
	}
	for _, n := range g.Nodes {
		name := fmt.Sprint(n.Kind, " ", n.Label, " ", n.Path, " ", n.Status)
		if n.Kind != lineage.Need && n.Step+n.Attrs["source_start"] != "" {
			name += " of " + nodes[n.Step].Attrs["source_id"] + n.Attrs["source_start"] + n.Attrs["running"]
		}
		if n.Kind == lineage.Need {
			name = "need " + n.Status // a source's is called by whichever of its names was read
			if n.Type == "job" {
				name += " " + n.Label
			}
		}
		names[n.ID], lines = name, append(lines, name)
	}
	for _, e := range g.Edges {
		lines = append(lines, fmt.Sprintf("%s -%s-> %s", names[e.From], e.Kind, names[e.To]))
	}
	slices.Sort(lines)
	return lines
}

// wantSameOneByOne sends events singly, shuffled and some twice, and compares that with one import.
func wantSameOneByOne(t *testing.T, random *rand.Rand, events []string) {
	t.Helper()
	whole, apart := ledgertest.New(t), ledgertest.New(t)
	send(t, whole, events...)
	events = append(slices.Clone(events), events[:len(events)/3]...)
	random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	for _, e := range events {
		send(t, apart, e)
	}
	if diff := cmp.Diff(shape(t, whole), shape(t, apart)); diff != "" {
		t.Fatalf("the graphs differ (-at once +one by one):\n%s\n%.6000s", diff, strings.Join(events, ""))
	}
	if again := send(t, apart, events...); again.Events != 0 {
		t.Fatalf("importing all of them again added %+v", again)
	}
	apart.WantSound()
}

func TestRealEventsOneByOneEqualOneImport(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, dir := range []string{"openlineage/airflow", "openlineage/spark", "cases/openlineage"} {
		found, err := find(testenv.Data(t, dir))
		ledgertest.Check(t, err)
		var all []string
		for _, file := range found.events {
			ledgertest.Check(t, source.Values(file, func(_ source.Place, e []byte) error {
				all = append(all, string(e))
				return nil
			}))
			if strings.HasPrefix(dir, "cases") {
				wantSameOneByOne(t, random, all)
				wantSameOneByOne(t, random, all)
				all = nil
			}
		}
		if all != nil {
			wantSameOneByOne(t, random, all)
		}
	}
}

// history makes up the events of some runs that overlap, fail, stream and have parents. No two have the
// same time, since jobs that feed each other at one instant can be linked in several right ways.
func history(random *rand.Rand) (events []string) {
	minutes := random.Perm(60)
	some := func() (datasets string) {
		for range random.IntN(3) {
			datasets += fmt.Sprint(" t", random.IntN(4), "x")
		}
		return datasets
	}
	for run := range 7 {
		phases := [][]string{
			{"START", "COMPLETE"}, {"START", "COMPLETE"}, {"COMPLETE"}, {"START", "FAIL"}, {"START"},
			{"START", "RUNNING", "COMPLETE"}, {"START", "RUNNING", "FAIL"}, {"START", "FAIL", "START", "COMPLETE"}, {"START", "COMPLETE", "OTHER"},
		}[random.IntN(9)]
		times := slices.Sorted(slices.Values(minutes[:len(phases)]))
		minutes = minutes[len(phases):]
		parent, batch := run > 0 && random.IntN(3) == 0, random.IntN(2) == 0
		for i, phase := range phases {
			e := event(phase, times[i], fmt.Sprint("run", run), some(), some())
			if parent && i == 0 {
				e = strings.Replace(e, `"run":{`, fmt.Sprintf(`"run":{"facets":{"parent":{"run":{"runId":"run%d"}}},`, random.IntN(run)), 1)
			}
			if batch && i == 0 {
				e = strings.Replace(e, `"job":{`, `"job":{"facets":{"jobType":{"processingType":"BATCH"}},`, 1)
			}
			events = append(events, e)
		}
	}
	if random.IntN(2) == 0 {
		events = append(events, `{"eventTime":"2026-03-02T09:00:30Z","job":{"namespace":"n","name":"view"},"inputs":[{"namespace":"db","name":"base"}],"outputs":[{"namespace":"db","name":"t0x"}]}`)
	}
	if random.IntN(2) == 0 {
		events = append(events, `{"eventTime":"2026-03-02T09:00:30Z","dataset":{"namespace":"db","name":"t1x","facets":{"symlinks":{"identifiers":[{"namespace":"db","name":"t2x"}]}}}}`)
	}
	return events
}

func TestRandomEventsOneByOneEqualOneImport(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 17))
			wantSameOneByOne(t, random, history(random))
		})
	}
}

func TestALateReportWashesNoVetoOff(t *testing.T) {
	l := ledgertest.New(t)
	send(t, l, event("COMPLETE", 1, "w1", "", "t"), event("COMPLETE", 5, "r", "t", "u"))
	first, err := l.GetArtifact(t.Context(), "t")
	ledgertest.Check(t, err)
	_, err = l.As("ben").Veto(t.Context(), ledger.RemarkRequest{Artifact: first.ID, Reason: "wrong", Source: "the audit"})
	ledgertest.Check(t, err)
	send(t, l, event("COMPLETE", 3, "w2", "", "t"))
	if u, err := l.GetArtifact(t.Context(), "u"); err != nil || !u.Tainted || len(u.Parents) != 2 {
		t.Errorf("got %+v, %v", u, err)
	}
	// A veto also reaches what is linked to it later.
	send(t, l, event("COMPLETE", 2, "late", "", "v"))
	send(t, l, event("START", 1, "late", "t", ""))
	if v, err := l.GetArtifact(t.Context(), "v"); err != nil || !v.Tainted {
		t.Errorf("got %+v, %v", v, err)
	}
	l.WantSound()
}

func TestAVetoOfOneDatasetSparesThoseOfTheSameEvent(t *testing.T) {
	l := ledgertest.New(t)
	send(t, l, event("COMPLETE", 1, "a", "in other", "left right"))
	marks := func(vetoed string) (got string) {
		_, err := l.As("ben").Veto(t.Context(), ledger.RemarkRequest{Artifact: vetoed, Reason: "wrong", Source: "the audit"})
		ledgertest.Check(t, err)
		for _, name := range []string{"in", "other", "left", "right"} {
			a, err := l.GetArtifact(t.Context(), name)
			ledgertest.Check(t, err)
			got += fmt.Sprint(a.Marks())
		}
		return got
	}
	if got := marks("left"); got != "[][][vetoed][]" {
		t.Errorf("got %s", got)
	}
	if got := marks("in"); got != "[vetoed][][vetoed tainted][tainted]" {
		t.Errorf("got %s", got)
	}
}

func TestAStreamLinksToWhatIsWrittenWhileItRuns(t *testing.T) {
	streaming := func(e string) string {
		return strings.Replace(e, `"job":{`, `"job":{"facets":{"jobType":{"processingType":"STREAMING"}},`, 1)
	}
	events := []string{
		event("START", 0, "b", "sessions", "totals"), event("RUNNING", 1, "b", "", ""), event("RUNNING", 9, "b", "", ""),
		streaming(event("START", 0, "a", "clicks", "sessions")), event("RUNNING", 2, "a", "", ""), event("ABORT", 8, "a", "", ""),
	}
	l := ledgertest.New(t)
	send(t, l, events...)
	wantGraph(t, l, "clicks@02 for clicks*", "sessions@02 for a* from clicks@02", "totals@01 for b* from sessions@02", "(ABORT) for a from clicks@02")
	if heartbeat := send(t, l, event("RUNNING", 20, "b", "", "")); heartbeat.Events != 0 {
		t.Errorf("a heartbeat added %+v", heartbeat)
	}
	for seed := range uint64(4) {
		wantSameOneByOne(t, rand.New(rand.NewPCG(seed, 5)), events)
	}
}

func FuzzReadEvents(f *testing.F) {
	for _, e := range history(rand.New(rand.NewPCG(1, 1))) {
		f.Add(e)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := ReadEvents("events", []byte(text))
		if _, malformed := errors.AsType[*source.Error](err); err != nil && !malformed {
			t.Fatal(err)
		} else if err == nil {
			ledgertest.Check(t, s.Close())
		}
	})
}
