package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

func TestCompletionIsBoundedAndStillFindsOldThingsByTheirStart(t *testing.T) {
	l := ledgertest.New(t)
	files := make([]ledger.File, 2*complete.MaxEvents)
	for i := range files {
		files[i] = ledger.File{Name: fmt.Sprint("file", i), Text: "the same"}
	}
	_, err := l.Add(t.Context(), ledger.AddRequest{Subject: "many", Files: files})
	ledgertest.Check(t, err)
	a := &app.App{Location: l.Location()}

	latest, _ := complete.Offers(t.Context(), a, complete.Result, "a")
	if len(latest) != complete.MaxRows || latest[0] != "a1003\tfile999 for n2" {
		t.Errorf("got %d, starting with %q", len(latest), latest[:min(len(latest), 1)])
	}
	old, _ := complete.Offers(t.Context(), a, complete.Result, "a12")
	if len(old) != 11 || old[0] != "a12\tfile8 for n2" || slices.ContainsFunc(old, func(line string) bool { return !strings.HasPrefix(line, "a12") }) {
		t.Errorf("got %q", old)
	}
}
