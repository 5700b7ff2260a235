package ledger_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

func TestReleaseSumsUpAGraphThatIsTooLargeToDraw(t *testing.T) {
	p := newPublisher(t)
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
	r, _ := p.release(only(addMany("figure", 390, addMany("scan", 390, nil))...))
	picture, err := os.ReadFile(filepath.Join(r.Dir, "lineage.svg"))
	ledgertest.Check(t, err)
	for text, want := range map[string]bool{"Lineage of the release, by type": true, ">figure<": true, ">scan<": true, "unreleased": false} {
		if strings.Contains(string(picture), text) != want {
			t.Errorf("%q in the picture should be %v:\n%.3000s", text, want, picture)
		}
	}
}
