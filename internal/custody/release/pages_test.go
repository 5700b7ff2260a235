package release_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/record/record/internal/custody/release"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

func TestReleaseSumsUpAGraphThatIsTooLargeToDraw(t *testing.T) {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	defer func(most int) { *release.MostNodesDrawn = most }(*release.MostNodesDrawn)
	*release.MostNodesDrawn = 20
	p := ledgertest.New(t)
	addMany := func(kind string, count int, parents []string) (ids []string) {
		req := ledger.AddRequest{Subject: kind, Type: kind, Parents: parents}
		for i := range count {
			req.Files = append(req.Files, ledger.File{Name: fmt.Sprint(kind, i), Text: kind})
		}
		s, err := p.Add(t.Context(), req)
		ledgertest.Check(t, err)
		for _, a := range s.Artifacts {
			ids = append(ids, a.ID)
		}
		return ids
	}
	addMany("unreleased", 1, nil)
	chosen := ledger.ReleaseRequest{IDs: addMany("figure", 30, addMany("scan", 30, nil))}
	r, err := p.Release(t.Context(), filepath.Join(t.TempDir(), "out"), ledger.ReleaseOptions{ReleaseRequest: chosen})
	ledgertest.Check(t, err)
	picture, err := os.ReadFile(filepath.Join(r.Dir, "lineage.svg"))
	ledgertest.Check(t, err)
	for text, want := range map[string]bool{"Lineage of the release, by type": true, ">figure<": true, ">scan<": true, "unreleased": false} {
		if strings.Contains(string(picture), text) != want {
			t.Errorf("%q in the picture should be %v:\n%.3000s", text, want, picture)
		}
	}
}
