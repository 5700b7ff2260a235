package ledger_test

import (
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/steps"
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

func TestARefFindsTheVersionAtOrBeforeIt(t *testing.T) {
	l := ledgertest.New(t)
	req := importOf("t version b", "t version dd", "t version d", "tt version a")
	for i, step := range req.Steps {
		step.Need.Origin = string(rune('w' + i))
		step.Attempt.Need, step.Attempt.Origin = step.Need.Origin, step.Need.Origin+" claim"
	}
	_, err := l.Import(t.Context(), req)
	ledgertest.Check(t, err)
	for version, want := range map[string]string{"a": "", "b": "a4", "c": "a4", "d": "a10", "da": "a10", "dd": "a7", "z": "a7"} {
		reader := importOf("reader " + version)
		reader.Steps[0].Attempt.Artifacts[0].Parents = []ledger.ImportRef{{Origin: "t version " + version, OrEarlier: true}}
		reader.Files[0].Text = version
		added, err := l.Import(t.Context(), reader)
		ledgertest.Check(t, err)
		ids, err := steps.FindInputs.Call(t.Context(), (*op.Handle)(l.Ledger), steps.InputsQuery{Inputs: runReading("", version).Inputs})
		ledgertest.Check(t, err)
		a, err := l.GetArtifact(t.Context(), ids[0])
		ledgertest.Check(t, err)
		if got := append(a.Parents, "")[0]; got != want || (want == "") != (len(added.MissingParents) == 1) {
			t.Errorf("version %s: got %q and the notes %v; want %q", version, got, added.MissingParents, want)
		}
	}
}
