package importers

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/printed"
	"github.com/record/record/ledger"
)

func importPath(t testing.TB, l *ledgertest.Ledger, path string) (added ledger.Imported, warnings string) {
	t.Helper()
	p, err := Read(path, Options{})
	ledgertest.Check(t, err)
	defer p.Close()
	added, err = Apply(t.Context(), l.Ledger, p, func(int, int) {})
	ledgertest.Check(t, err)
	return added, strings.Join(p.Warnings, "\n")
}

// artifacts returns every artifact of a ledger, which must verify.
func artifacts(t testing.TB, l *ledgertest.Ledger) (all []ledger.Artifact) {
	t.Helper()
	l.WantSound()
	for seq := range l.Audit().Events {
		if a, err := l.GetArtifact(t.Context(), fmt.Sprint("a", seq+1)); err == nil {
			all = append(all, a)
		}
	}
	return all
}

func content(t testing.TB, l *ledgertest.Ledger, id string) string {
	t.Helper()
	_, r, err := l.OpenContent(t.Context(), id)
	ledgertest.Check(t, err)
	defer r.Close()
	data, err := io.ReadAll(r)
	ledgertest.Check(t, err)
	return string(data)
}

// wantGraph compares a ledger's artifacts with lines such as "b for SUBJECT from a". An artifact goes
// by its id in the source, and a dataset also by the minute of its event.
func wantGraph(t *testing.T, l *ledgertest.Ledger, want ...string) {
	t.Helper()
	labels := map[string]string{}
	var got []string
	all := artifacts(t, l)
	for _, a := range all {
		switch {
		case a.Status == "failed":
			labels[a.ID] = "(" + printed.Reason(t.Context(), (*op.Handle)(l.Ledger), ledger.Claim{Status: a.Status, Reason: a.Reason, Artifacts: []string{a.ID}}) + ")"
		case a.Type == "dataset":
			labels[a.ID] = a.Name + "@" + a.Attrs["source_time"][14:16]
		default:
			labels[a.ID] = a.Attrs["source_id"]
		}
	}
	for _, a := range all {
		need := l.Need(a.Need)
		line := labels[a.ID] + " for " + need.Subject
		if need.Attrs["made_by"] == "import" {
			line += "*"
		}
		for _, parent := range a.Parents {
			line += " from " + labels[parent]
		}
		if missing := a.Attrs["missing_parents"]; missing != "" {
			line += " without " + missing
		}
		got = append(got, line)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Fatalf("the graph differs (-want +got):\n%s", diff)
	}
}
