package ledger_test

import (
	"fmt"
	"io"
	"runtime"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

// indexedLedger returns a large ledger's folder, and the id of an artifact near its middle.
func indexedLedger(b *testing.B, events int) (dir, artifact string) {
	dir = ledgertest.Large(b, events)
	l, err := ledger.Open(b.Context(), dir, ledger.Options{})
	ledgertest.Check(b, err)
	log, err := l.Log(b.Context(), ledger.LogRequest{From: uint64(events/200*100 + 12), Limit: 4})
	ledgertest.Check(b, err)
	ledgertest.Check(b, l.Close())
	for _, e := range log.Items {
		if e.Type == "artifact.submitted" {
			artifact = fmt.Sprint("a", e.Seq)
		}
	}
	return dir, artifact
}

// drawFromLedger does what record lineage does, from opening the ledger to the last byte of SVG.
func drawFromLedger(b *testing.B, dir string, req ledger.LineageRequest) {
	var g *lineage.Graph
	for b.Loop() {
		l, err := ledger.Open(b.Context(), dir, ledger.Options{})
		ledgertest.Check(b, err)
		g, err = l.Lineage(b.Context(), req)
		ledgertest.Check(b, err)
		ledgertest.Check(b, lineage.Write(b.Context(), io.Discard, g, lineage.Options{Engine: lineage.Layered}))
		ledgertest.Check(b, l.Close())
	}
	b.ReportMetric(float64(len(g.Nodes)), "nodes")
}

// process-MiB is all that the Go runtime has taken from the system, for making the ledger too, so
// run this benchmark by itself.
func BenchmarkLineageOfTenThousandArtifacts(b *testing.B) {
	dir, _ := indexedLedger(b, 33_335)
	drawFromLedger(b, dir, ledger.LineageRequest{})
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/(1<<20), "process-MiB")
}

func BenchmarkLineageOfTenThousandNodes(b *testing.B) {
	dir, _ := indexedLedger(b, 16_668)
	drawFromLedger(b, dir, ledger.LineageRequest{})
}

func BenchmarkLineageSmallSelection(b *testing.B) {
	for _, events := range []int{1_000, 1_000_000} {
		b.Run(fmt.Sprint("events=", events), func(b *testing.B) {
			dir, artifact := indexedLedger(b, events)
			drawFromLedger(b, dir, ledger.LineageRequest{Selection: lineage.Selection{Focus: []string{artifact}, Up: new(3), Down: new(3)}})
		})
	}
}
