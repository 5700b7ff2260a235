package ledger_test

import (
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

func importOf(origins ...string) ledger.ImportRequest {
	req := ledger.ImportRequest{Files: []ledger.File{{Text: "bytes"}}}
	for _, origin := range origins {
		req.Steps = append(req.Steps, ledger.ImportStep{
			Need: &ledger.ImportNeed{Origin: origin + " need", Kind: "k", Subject: origin},
			Attempt: &ledger.ImportAttempt{
				Origin: origin + " claim", Need: origin + " need", Artifacts: []ledger.ImportArtifact{{Origin: origin}},
			},
		})
	}
	return req
}

func TestARefusedImportWritesNothing(t *testing.T) {
	l := ledgertest.New(t)
	for name, c := range map[string]struct {
		code  string
		spoil func(ledger.ImportStep)
	}{
		"no origin":    {"invalid", func(s ledger.ImportStep) { s.Attempt.Artifacts[0].Origin = "" }},
		"no such file": {"invalid", func(s ledger.ImportStep) { s.Attempt.Artifacts[0].File = 1 }},
		"no kind":      {"invalid", func(s ledger.ImportStep) { s.Need.Kind = "" }},
		"no such need": {"not-found", func(s ledger.ImportStep) { s.Attempt.Need = "other" }},
		"other content": {"changed", func(s ledger.ImportStep) {
			s.Attempt.Artifacts[0] = ledger.ImportArtifact{Origin: "first", Attrs: map[string]string{"content_hash": "00"}}
		}},
	} {
		req := importOf("first", "second")
		c.spoil(req.Steps[1])
		if _, err := l.Import(t.Context(), req); ledger.Code(err) != c.code {
			t.Errorf("%s: got %v; want %s", name, err, c.code)
		}
	}
	if events := l.Audit().Events; events != 1 {
		t.Fatalf("the ledger has %d events", events)
	}
}
