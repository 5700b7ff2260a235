//go:build amd64 || arm64

package faulttest

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

const outdated = "outdated bytes"

// addOldVersions leaves one object to drop from among others in a pack, and one that has a file.
func addOldVersions(t *testing.T, _ string, l *ledger.Ledger) {
	for _, text := range []string{outdated, strings.Repeat(outdated, 20_000), "newest"} {
		ledgertest.Output(t, l, ledger.File{At: "table.csv", Text: text}, "a4")
	}
}

func checkGC(t *testing.T, dir string, acknowledged bool) {
	l := open(t, filepath.Join(dir, "ledger"))
	defer l.Close()
	objects := filepath.Join(dir, "ledger", "objects")
	if dropped := wantSound(t, l).Dropped; acknowledged && (dropped != 2 || holds(t, objects, outdated)) {
		t.Fatal("the drop was acknowledged, and did not last")
	}
	_, err := l.GC(t.Context(), ledger.GCOptions{Dir: dir, Drop: true})
	if report := wantSound(t, l); err != nil || report.Dropped != 2 || report.Objects != 3 || holds(t, objects, outdated) {
		t.Fatalf("running it again did not finish the work: %v", err)
	}
}
