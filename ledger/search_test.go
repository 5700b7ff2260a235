package ledger_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

func TestSearchFindsEachKindOfTextInTheStoredIndex(t *testing.T) {
	l, ctx := ledgertest.New(t), t.Context()
	need := l.Post("Artesian wells")
	_, err := l.Submit(ctx, ledger.SubmitRequest{Need: need, Token: l.Take(need).Token, Failed: "the artesian table is offline"})
	ledgertest.Check(t, err)
	_, err = l.Submit(ctx, ledger.SubmitRequest{
		Need: need, Token: l.Take(need).Token, Answer: "12 are artesian", Source: "s", Vintage: "2025", Files: []ledger.File{{Text: "x"}, {Text: "y"}},
	})
	ledgertest.Check(t, err)
	// These fill more than a batch of postings, and enough events for the index to be stored.
	for i := range 130 {
		var text strings.Builder
		for j := range 200 {
			fmt.Fprintf(&text, "w%dx%d ", i, j)
		}
		_, err = l.Note(ctx, ledger.NoteRequest{Need: need, Text: text.String()})
		ledgertest.Check(t, err)
	}
	ledgertest.Check(t, l.Close())
	l = l.Another()
	_, err = l.Note(ctx, ledger.NoteRequest{Need: need, Text: "ARTESIAN means flowing"})
	ledgertest.Check(t, err)

	hits, err := l.Search(ctx, ledger.SearchRequest{Words: "artesian"})
	var got []string
	for _, h := range hits.Items {
		got = append(got, h.Kind+" "+h.Status+" "+h.Need)
	}
	if want := []string{"note standing n2", "answer accepted n2", "failure failed n2", "need fulfilled n2"}; err != nil || !slices.Equal(got, want) {
		t.Fatalf("found %v, %v; want %v", got, err, want)
	}
	if hits, _ := l.Search(ctx, ledger.SearchRequest{Words: "artesian", Limit: 3}); len(hits.Items) != 3 || !hits.Cut {
		t.Fatalf("a limit of 3 gave %+v", hits)
	}
	_, err = l.Search(ctx, ledger.SearchRequest{Words: strings.Repeat("a ", 600)})
	ledgertest.WantCode(t, err, "invalid")
	l.WantSound()
}

// BenchmarkSearch opens a ledger of a million events anew for each search, as the command does.
func BenchmarkSearch(b *testing.B) {
	dir := ledgertest.Large(b, 1_000_000)
	ledgertest.Check(b, os.RemoveAll(filepath.Join(dir, "index")))
	search := func(b *testing.B, words string) []ledger.Hit {
		l, err := ledger.Open(b.Context(), dir, ledger.Options{})
		ledgertest.Check(b, err)
		hits, err := l.Search(b.Context(), ledger.SearchRequest{Words: words, Limit: 50})
		ledgertest.Check(b, err)
		ledgertest.Check(b, l.Close())
		return hits.Items
	}
	newest := search(b, "measure")[0].Text
	for _, c := range [][2]string{{"common", "MEASURE membrane"}, {"rare", newest}, {"absent", "zeolite"}, {"never-together", "membrane lattice"}} {
		b.Run(c[0], func(b *testing.B) {
			var hits int
			for b.Loop() {
				hits = len(search(b, c[1]))
			}
			b.ReportMetric(float64(hits), "hits")
		})
	}
}
