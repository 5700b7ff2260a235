package cli

import (
	"testing"
	"time"

	"github.com/record/record/internal/cli/param"
)

func TestSpellingsOfOneTimeAgree(t *testing.T) {
	want := time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)
	for _, text := range []string{"2026-03-04", " 2026/3/4 ", "20260304", "4 March 2026", "mar 4, 2026", "2026-03-04t00:00:00.000z", "2026-03-04 01:00 +01:00", "2026-03-04 00:00:00 UTC"} {
		if got, err := param.ParseTime(text); err != nil || !got.Equal(want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	if got, err := param.ParseTime("03/04/2026"); err == nil {
		t.Errorf("an ambiguous date was read as %v", got)
	}
}
