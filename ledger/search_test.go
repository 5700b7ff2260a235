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

func TestSearchFindsWhatIdsDigestsAndNamesStandFor(t *testing.T) {
	l, ctx := ledgertest.New(t), t.Context()
	need := l.Post("n2 and N95")
	grant := l.Take(need)
	done, err := l.Submit(ctx, ledger.SubmitRequest{Need: need, Token: grant.Token, Answer: "dry", Source: "s", Vintage: "2025", Files: []ledger.File{
		{Name: "wells.csv", Text: "same"}, {At: "maps/Wells.svg", Text: "same"},
	}})
	ledgertest.Check(t, err)
	scope, err := l.DeclareScope(ctx, ledger.DeclareScopeRequest{Paths: []string{"maps"}, What: "redraw"})
	ledgertest.Check(t, err)
	question, err := l.Ask(ctx, ledger.AskRequest{To: ledger.Human, Text: "which?", Default: "this"})
	ledgertest.Check(t, err)
	mention := l.Post("sales in " + question.ID)
	first, second := done.Artifacts[0], done.Artifacts[1]
	both := "file " + second.ID + ", answer " + first.ID
	for words, want := range map[string]string{
		" N2 ": "need n2", "N95": "need n2", "a2": "", "i2": "", "g2": "", "n99999999999999999999": "", grant.ID: "claim " + grant.ID, scope.ID: "scope " + scope.ID,
		strings.ToUpper(question.ID): "question " + question.ID + ", need " + mention,
		first.Digest.String():        both, first.Digest.String()[:9]: both, first.Digest.String()[:7]: "",
		"SHA256:" + strings.ToUpper(first.SHA256.String()): both, first.SHA256.String()[:8]: both, first.SHA256.String()[:8] + "0000000000": "",
		"wells": "file " + second.ID + ", file " + first.ID, "maps/wells.svg": "file " + second.ID, "dry wells": "",
	} {
		hits, err := l.Search(ctx, ledger.SearchRequest{Words: words})
		var got []string
		for _, h := range hits.Items {
			got = append(got, h.Kind+" "+h.ID)
		}
		if err != nil || strings.Join(got, ", ") != want {
			t.Errorf("%q found %v, %v; want %s", words, got, err, want)
		}
	}
}

func TestNeedsCanBeListedNewestFirst(t *testing.T) {
	l := ledgertest.New(t)
	var posted, finished []string
	for i := range 200 {
		posted = append(posted, l.Post(fmt.Sprint("part ", i)))
	}
	// With these, the chain is longer than the first two stretches that are read.
	for i := range 190 {
		finished = append(finished, posted[i*7%200])
		l.Fulfil(l.Take(finished[i]), "done")
		posted = append(posted, l.Post(fmt.Sprint("more ", i)))
	}
	for status, want := range map[string][]string{"all": posted, "fulfilled": finished, "stopped": nil} {
		list, err := l.ListNeeds(t.Context(), ledger.ListNeedsRequest{Status: status, Newest: true})
		var got []string
		for _, n := range slices.Backward(list.Items) {
			got = append(got, n.ID)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v; want %v", status, got, err, want)
		}
	}
}
