package ledger_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

// BenchmarkRelease publishes and checks 5,000 small files.
func BenchmarkRelease(b *testing.B) {
	b.Setenv("RECORD_CONFIG", b.TempDir())
	l := ledgertest.New(b)
	files := make([]ledger.File, 5000)
	for i := range files {
		files[i] = ledger.File{Name: fmt.Sprintf("part-%d/%d.txt", i/100, i), Text: fmt.Sprintln(i)}
	}
	_, err := l.Add(b.Context(), ledger.AddRequest{Subject: "many files", Files: files})
	ledgertest.Check(b, err)
	write := func(b *testing.B) ledger.Release {
		r, err := l.Release(b.Context(), filepath.Join(b.TempDir(), "out"), ledger.ReleaseOptions{})
		ledgertest.Check(b, err)
		return r
	}
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			write(b)
		}
	})
	b.Run("verify", func(b *testing.B) {
		r := write(b)
		for b.Loop() {
			if report, err := ledger.VerifyRelease(b.Context(), r.Dir, ledger.VerifyReleaseOptions{Trust: r.PublicKey}); err != nil || !report.OK {
				b.Fatal(report.Faults, err)
			}
		}
	})
}

// BenchmarkExcerpt publishes and checks one result with nine ancestors, from ledgers of two sizes. The
// first release, which indexes and signs the whole chain, is not timed.
func BenchmarkExcerpt(b *testing.B) {
	b.Run("10k", func(b *testing.B) { benchmarkExcerpt(b, 10_000) })
	b.Run("1M", func(b *testing.B) { benchmarkExcerpt(b, 1_000_000) })
}

func benchmarkExcerpt(b *testing.B, events int) {
	b.Setenv("RECORD_CONFIG", b.TempDir())
	l, err := ledger.Open(b.Context(), ledgertest.LargeWithObjects(b, events), ledger.Options{})
	ledgertest.Check(b, err)
	defer l.Close()
	var deepest ledger.ReleaseOptions
	for seq, most := events/2, uint64(0); seq < events/2+40; seq++ {
		options := ledger.ReleaseOptions{ReleaseRequest: only(fmt.Sprint("a", seq)), DryRun: true}
		if r, _ := l.Release(b.Context(), filepath.Join(b.TempDir(), "out"), options); r.Events > most {
			deepest.ReleaseRequest, most = options.ReleaseRequest, r.Events
		}
	}
	write := func(b *testing.B) ledger.Release {
		r, err := l.Release(b.Context(), filepath.Join(b.TempDir(), "out"), deepest)
		ledgertest.Check(b, err)
		return r
	}
	r := write(b)
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			write(b)
		}
	})
	b.Run("verify", func(b *testing.B) {
		for b.Loop() {
			if report, err := ledger.VerifyRelease(b.Context(), r.Dir, ledger.VerifyReleaseOptions{Trust: r.PublicKey}); err != nil || !report.OK {
				b.Fatal(report.Faults, err)
			}
		}
		var beside int64
		ledgertest.Check(b, fs.WalkDir(os.DirFS(r.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || name == "lineage.svg" || strings.HasPrefix(name, "files/") {
				return err
			}
			info, err := entry.Info()
			if err == nil {
				beside += info.Size()
			}
			return err
		}))
		b.ReportMetric(float64(beside)/1000, "KB-beside")
	})
}
