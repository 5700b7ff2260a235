package contest_test

import (
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

// A bench is a test's ledger, with short forms of the steps that must go through.
type bench struct {
	*ledgertest.Ledger
	t *testing.T
}

func newBench(t *testing.T) bench { return bench{ledgertest.New(t), t} }

func (b bench) by(actor string) bench { return bench{b.By(actor), b.t} }

func (b bench) ok(_ any, err error) {
	b.t.Helper()
	ledgertest.Check(b.t, err)
}

func (b bench) add(text string, parents ...string) string {
	b.t.Helper()
	s, err := b.Add(b.t.Context(), ledger.AddRequest{Subject: "data", Files: []ledger.File{{Text: text}}, Parents: parents})
	ledgertest.Check(b.t, err)
	return s.Artifacts[0].ID
}

func (b bench) get(id string) ledger.Artifact {
	b.t.Helper()
	a, err := b.GetArtifact(b.t.Context(), id)
	ledgertest.Check(b.t, err)
	return a
}

// contest gives a fulfilled need another result, of one file for each text.
func (b bench) contest(need string, texts ...string) string {
	b.t.Helper()
	grant, err := b.Claim(b.t.Context(), ledger.ClaimRequest{Need: need, Contest: true})
	ledgertest.Check(b.t, err)
	req := ledger.SubmitRequest{Need: need, Token: grant.Token}
	for _, text := range texts {
		req.Files = append(req.Files, ledger.File{Text: text})
	}
	s, err := b.Submit(b.t.Context(), req)
	ledgertest.Check(b.t, err)
	return s.Artifacts[0].ID
}

func on(artifact string) ledger.RemarkRequest {
	return ledger.RemarkRequest{Artifact: artifact, Source: "https://example.org/t", Reason: "checked"}
}

func codeOf(_ any, err error) string { return ledger.Code(err) }
