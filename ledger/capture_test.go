package ledger_test

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/ledger"
)

func runReading(name, text string) steps.BeginRunRequest {
	content, _ := artifact.Sum(strings.NewReader(text))
	return steps.BeginRunRequest{
		Subject: "a step", Command: "{}", Files: []ledger.File{{Text: text}},
		Inputs: []steps.RunInput{{Name: name, Digest: content.Digest}},
	}
}

func TestRunsAtOnceShareOneSource(t *testing.T) {
	l := ledgertest.New(t)
	inputs := make([]string, 6)
	var group sync.WaitGroup
	for i := range inputs {
		handle := l.Another()
		group.Go(func() {
			begun, err := steps.BeginRun.Call(t.Context(), (*op.Handle)(handle.Ledger), runReading("raw.csv", "1,2"))
			if err != nil {
				t.Error(err)
				return
			}
			inputs[i] = begun.Inputs[0]
		})
	}
	group.Wait()
	if ids := slices.Compact(inputs); len(ids) != 1 || ids[0] == "" {
		t.Fatalf("the runs read %q", ids)
	}
	l.WantSound()
}

func TestAnInputPrefersAcceptedWork(t *testing.T) {
	l := ledgertest.New(t)
	grant := l.Take(l.Post("numbers"))
	accepted := l.Fulfil(grant, "1,2")
	late := ledgertest.Result(grant, "1,2")
	late.Type = "again"
	_, err := l.Submit(t.Context(), late)
	ledgertest.WantCode(t, err, "lease-lost")

	ids, err := steps.FindInputs.Call(t.Context(), (*op.Handle)(l.Ledger), steps.InputsQuery{Inputs: runReading("renamed.csv", "1,2").Inputs})
	if err != nil || ids[0] != accepted.ID {
		t.Fatalf("matched %q, %v; want %s", ids, err, accepted.ID)
	}
}

func TestARetriedBeginGetsTheFirstAnswer(t *testing.T) {
	l := ledgertest.New(t)
	req := runReading("raw.csv", "1,2")
	req.Token = strings.Repeat("t", 30)
	first, err := steps.BeginRun.Call(t.Context(), (*op.Handle)(l.Once("r")), req)
	ledgertest.Check(t, err)
	_, err = l.Add(t.Context(), ledger.AddRequest{Subject: "a newer record", Files: []ledger.File{{Name: "raw.csv", Text: "1,2"}}})
	ledgertest.Check(t, err)
	again, err := steps.BeginRun.Call(t.Context(), (*op.Handle)(l.Once("r")), req)
	if err != nil || again.Command != first.Command || again.Inputs[0] != first.Inputs[0] {
		t.Fatalf("got %+v, %v; want %+v", again, err, first)
	}
}

func TestBeginRunRefusals(t *testing.T) {
	l := ledgertest.New(t)
	lapsed := l.Take(l.Post("numbers"))
	l.Clock.Step(time.Hour)
	events := l.Audit().Events
	for want, spoil := range map[string]func(*steps.BeginRunRequest){
		"do not have its digest":  func(r *steps.BeginRunRequest) { r.Files[0].Text = "changed" },
		"must have a command":     func(r *steps.BeginRunRequest) { r.Command = "" },
		"a subject or a need":     func(r *steps.BeginRunRequest) { r.Need = lapsed.Need },
		"would be lease-lost, so": func(r *steps.BeginRunRequest) { r.Subject, r.Need, r.Token = "", lapsed.Need, lapsed.Token },
	} {
		req := runReading("raw.csv", "1,2")
		spoil(&req)
		if _, err := steps.BeginRun.Call(t.Context(), (*op.Handle)(l.Ledger), req); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
	if now := l.Audit().Events; now != events {
		t.Fatalf("the refusals wrote %d events", now-events)
	}
}
