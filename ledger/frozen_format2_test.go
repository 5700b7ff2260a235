package ledger_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/record/record/chain"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/rules/rulebook"
	"github.com/record/record/ledger"
)

func openFrozen(t *testing.T, fixture string) *ledger.Ledger {
	l, err := ledger.Open(t.Context(), thaw(t, fixture), ledger.Options{})
	ledgertest.Check(t, err)
	t.Cleanup(func() { ledgertest.Check(t, l.Close()) })
	return l
}

func TestTheFrozenFormat2LedgersOpenWhole(t *testing.T) {
	for _, frozen := range []struct {
		fixture, head, path, content string
		objects                      int
	}{
		{"format-2", "3bbc223aebf5d132b1ce4153bbae227f771edd755461d2c04e00b22506017588", "sorted.txt", "apple\npear\n", 5},
		{"format-2-complete", "51eadab22458b0b80a8d3d8032efe80b4883c9b3a8195bef3fbad5a1e1e4d22a", "all.txt", "12\n30\n8\n", 45},
	} {
		l := openFrozen(t, frozen.fixture)
		report, err := l.Verify(t.Context(), ledger.VerifyOptions{})
		if err != nil || !report.OK || report.Head.String() != frozen.head || report.Objects != frozen.objects || report.Signed.Root == "" {
			t.Fatalf("%s: got %+v, %v", frozen.fixture, report, err)
		}
		_, content, err := l.OpenContent(t.Context(), frozen.path)
		ledgertest.Check(t, err)
		if data, err := io.ReadAll(content); err != nil || string(data) != frozen.content {
			t.Errorf("%s: got %q, %v", frozen.fixture, data, err)
		}
		ledgertest.Check(t, content.Close())
	}
}

func TestTheCompleteLedgerOfFormat2KeepsItsFacts(t *testing.T) {
	l := openFrozen(t, "format-2-complete")
	versions, err := l.History(t.Context(), ledger.HistoryRequest{Path: "all.txt"})
	if err != nil || len(versions.Items) != 3 || versions.Items[0].Dropped || !versions.Items[2].Dropped {
		t.Errorf("got %+v, %v", versions, err)
	}
	for id, marks := range map[string][]string{"a214": {"superseded", "vetoed", "disputed"}, "a233": {"rejected"}, "a20": {"accepted"}} {
		if a, err := l.GetArtifact(t.Context(), id); err != nil || !slices.Equal(append([]string{a.Status}, a.Marks()...), marks) {
			t.Errorf("%s is %s %v, %v", id, a.Status, a.Marks(), err)
		}
	}
}

func TestTheCompleteLedgerOfFormat2HasEveryType(t *testing.T) {
	lines, err := os.ReadFile(filepath.Join(testenv.Root(), "fixtures", "format-2-complete", "chain", "000000000001.jsonl"))
	ledgertest.Check(t, err)
	used := map[string]bool{}
	for line := range bytes.Lines(lines) {
		event, err := chain.ParseLine(line)
		ledgertest.Check(t, err)
		used[event.Type] = true
	}
	for _, name := range rulebook.Types() {
		if !used[name] && rulebook.Since(name) <= 2 {
			t.Errorf("no frozen event is a %s; a new type needs a new format", name)
		}
	}
}

func TestReleaseOfFormat2StillVerifies(t *testing.T) {
	dir := filepath.Join(testenv.Root(), "fixtures", "release-2")
	key, err := os.ReadFile(dir + ".pub")
	ledgertest.Check(t, err)
	wantFaults(t, dir, string(key), []harm{
		{"nothing", "", remove()},
		{"a changed file", "changed-file", write("files/total.txt", "3\n")},
		{"no checkpoint", "missing-checkpoint", remove("checkpoint")},
	})
}
