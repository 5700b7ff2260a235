package lineage_test

import (
	"io"
	"runtime"
	"testing"

	"github.com/record/record/lineage"
)

// BenchmarkTenThousandArtifacts selects and draws 10,000 artifacts with their needs. process-MiB is
// all the memory that the Go runtime has taken from the system so far, the source graph included.
func BenchmarkTenThousandArtifacts(b *testing.B) {
	for _, shape := range []struct {
		name  string
		reach int
	}{{"deep", 10}, {"mixed", 300}, {"wide", 10_000}} {
		for _, format := range []lineage.Format{lineage.SVG, lineage.HTML} {
			b.Run(shape.name+"/"+string(format), func(b *testing.B) {
				src := randomRun(1, 10_000, shape.reach).Source()
				for b.Loop() {
					g, err := lineage.Select(src, sel{})
					if err == nil {
						err = lineage.Write(b.Context(), io.Discard, g, lineage.Options{Format: format})
					}
					if err != nil {
						b.Fatal(err)
					}
				}
				var memory runtime.MemStats
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(memory.Sys)/(1<<20), "process-MiB")
			})
		}
	}
}

// BenchmarkTenThousandNodes selects and draws graphs of that many nodes: agents' work, of which next
// to nothing folds, and a pipeline that ran 160 times.
func BenchmarkTenThousandNodes(b *testing.B) {
	for _, c := range []struct {
		name  string
		graph *lineage.Graph
		opts  lineage.Options
	}{
		{"agents", randomRun(1, 5400, 300), lineage.Options{}},
		{"agents-180mm", randomRun(1, 5400, 300), lineage.Options{Width: lineage.Length{Value: 180, Unit: "mm"}}},
		{"pipeline", &analysis(160).Graph, lineage.Options{}},
	} {
		b.Run(c.name, func(b *testing.B) {
			src := c.graph.Source()
			for b.Loop() {
				g, err := lineage.Select(src, sel{StepsOnly: true})
				if err == nil {
					err = lineage.Write(b.Context(), io.Discard, g, c.opts)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(len(c.graph.Nodes)), "nodes")
		})
	}
}
