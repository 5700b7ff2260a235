package ledger_test

import (
	"fmt"
	"path/filepath"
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
