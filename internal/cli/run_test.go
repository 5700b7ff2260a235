package cli_test

import (
	"strings"
	"testing"
)

func TestTheCapturePageRuns(t *testing.T) {
	out, err := runPage(t, "docs/run.md", t.TempDir())
	if err != nil || !strings.Contains(out, "raw.txt [accepted]") || !strings.Contains(out, ": total.txt") {
		t.Fatalf("%v\n%s", err, out)
	}
}
