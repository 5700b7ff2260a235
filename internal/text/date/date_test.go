package date

import (
	"strings"
	"testing"
	"time"
)

func TestSpellingsOfOneTimeAgree(t *testing.T) {
	want := time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)
	for _, text := range []string{
		"2026-03-04", " 2026/3/4 ", "2026.3.4", "20260304", "4 March 2026", "mar 4, 2026", "2026-03-04t00:00:00.000z", "2026-03-04 01:00 +01:00",
		"2026-03-04 00:00:00 UTC", "4 Mar 2026 1:00+01", "2026-03-03T19:00:00-0500", "2026-03-04T00:00:00-00:00",
	} {
		if got, err := Parse(text); err != nil || !got.Equal(want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestWhatCouldBeMisreadIsRefusedWithItsCause(t *testing.T) {
	for cause, texts := range map[string][]string{
		"year first": {"03/04/2026", "03.04.2026 10:00", "26-03-04", "2026-02-30", "2026", "10:00", "2026-03-04 soon", ""},
		"zone":       {"2026-03-04 10:00 EST", "2026-03-04 10:00 PM", "2026-03-04T25:00Z", "2026-03-04T10:61", "2026-03-04T10:00+01:00 junk", "2026-03-04T10:00:00:00", "2026-03-04T10:00+99:00", "2026-03-04T:"},
	} {
		for _, text := range texts {
			if got, err := Parse(text); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%q: got %v, %v", text, got, err)
			}
		}
	}
}
