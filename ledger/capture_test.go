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

func sourceOf(path, text string) steps.SourcesRequest {
	content, _ := artifact.Sum(strings.NewReader(text))
	return steps.SourcesRequest{Files: []ledger.File{{Name: path, At: path, Text: text}}, Digests: []artifact.Digest{content.Digest}}
}

func TestRunsAtOnceShareOneSource(t *testing.T) {
	l := ledgertest.New(t)
	inputs := make([]string, 6)
	var group sync.WaitGroup
	for i := range inputs {
		handle := l.Another()
		group.Go(func() {
			ids, err := steps.RecordSources.Call(t.Context(), (*op.Handle)(handle.Ledger), sourceOf("raw.csv", "1,2"))
			if err != nil {
				t.Error(err)
				return
			}
			inputs[i] = ids[0]
		})
	}
	group.Wait()
	if ids := slices.Compact(inputs); len(ids) != 1 || ids[0] == "" {
		t.Fatalf("the runs read %q", ids)
	}
	l.WantSound()
}

func TestAnInputLinksByBytesOnlyWhereThatIsNoChance(t *testing.T) {
	l := ledgertest.New(t)
	large := strings.Repeat("x", 1024)
	submit := func(grant ledger.Grant, name, text string) string {
		s, _ := l.Submit(t.Context(), ledger.SubmitRequest{Need: grant.Need, Token: grant.Token, Files: []ledger.File{{Name: name, Text: text}}})
		return s.Artifacts[0].ID
	}
	grant := l.Take(l.Post("numbers"))
	accepted := submit(grant, "old/n.txt", large[1:])
	submit(grant, "n.txt", large[1:]) // too late, and so not preferred
	copied := submit(l.Take(l.Post("more")), "big.txt", large)

	for name, want := range map[[2]string]steps.Link{
		{"new/n.txt", large[1:]}: {ID: accepted},
		{"other.txt", large[1:]}: {},
		{"other.txt", large}:     {CopyOf: copied},
		{"big.txt", large}:       {ID: copied},
	} {
		query := steps.InputsQuery{Inputs: []steps.RunInput{{Name: name[0], Digest: sourceOf("", name[1]).Digests[0]}}}
		if links, err := steps.LinkInputs.Call(t.Context(), (*op.Handle)(l.Ledger), query); err != nil || links[0] != want {
			t.Errorf("%s of %d bytes: got %+v, %v; want %+v", name[0], len(name[1]), links, err, want)
		}
	}
}

func TestRetriedSourcesGetTheFirstAnswer(t *testing.T) {
	l := ledgertest.New(t)
	first, err := steps.RecordSources.Call(t.Context(), (*op.Handle)(l.Once("r")), sourceOf("raw.csv", "1,2"))
	ledgertest.Check(t, err)
	_, err = l.Add(t.Context(), ledger.AddRequest{Subject: "a newer record", Files: sourceOf("raw.csv", "1,2").Files})
	ledgertest.Check(t, err)
	again, err := steps.RecordSources.Call(t.Context(), (*op.Handle)(l.Once("r")), sourceOf("raw.csv", "1,2"))
	if err != nil || again[0] != first[0] {
		t.Fatalf("got %v, %v; want %v", again, err, first)
	}
}

func TestRunRefusals(t *testing.T) {
	l := ledgertest.New(t)
	ctx, handle := t.Context(), (*op.Handle)(l.Ledger)
	begin := func(p steps.Purpose, files ...ledger.File) (steps.BegunRun, error) {
		return steps.BeginRun.Call(ctx, handle, steps.BeginRunRequest{Purpose: p, Files: files})
	}
	command, changed := ledger.File{Text: "{}"}, sourceOf("raw.csv", "1,2")
	changed.Files[0].Text = "changed"
	lapsed := l.Take(l.Post("numbers"))
	l.Clock.Step(time.Hour)
	begun, err := begin(steps.Purpose{Subject: "a step"}, command)
	ledgertest.Check(t, err)
	end := steps.EndRunRequest{Command: begun.Command}
	end.SubmitRequest = ledger.SubmitRequest{Need: begun.Claim.Need, Token: begun.Token, Partial: true, Files: sourceOf("out", "1").Files}
	partial, err := steps.EndRun.Call(ctx, handle, end)
	ledgertest.Check(t, err)
	reproduce := func(text string) error {
		return failure(steps.Reproduce.Call(ctx, handle, steps.ReproduceRequest{Step: partial.Artifacts[0].Inputs, Digests: sourceOf("", text).Digests}))
	}
	end.Command = ""

	events := l.Audit().Events
	for want, err := range map[string]error{
		"do not have its digest":  failure(steps.RecordSources.Call(ctx, handle, changed)),
		"a digest for each file":  failure(steps.RecordSources.Call(ctx, handle, steps.SourcesRequest{Files: changed.Files})),
		"run must have a command": failure(begin(steps.Purpose{Subject: "a step"})),
		"a subject or a need":     failure(begin(steps.Purpose{Subject: "a step", Need: lapsed.Need}, command)),
		"would be lease-lost, so": failure(begin(steps.Purpose{Need: lapsed.Need, Token: lapsed.Token}, command)),
		"step must have a":        failure(steps.EndRun.Call(ctx, handle, end)),
		"not the digests":         reproduce("2"),
		"only a standing result":  reproduce("1"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
	if now := l.Audit().Events; now != events {
		t.Fatalf("the refusals wrote %d events", now-events)
	}
}

func failure[T any](_ T, err error) error { return err }
