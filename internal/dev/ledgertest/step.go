package ledgertest

import (
	"testing"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/ledger"
)

// Output records a file as the output of a step that read some inputs, with no process. All such steps share
// one command object.
func Output(t testing.TB, l *ledger.Ledger, file ledger.File, inputs ...string) ledger.Artifact {
	t.Helper()
	begun, err := steps.BeginRun.Call(t.Context(), (*op.Handle)(l), steps.BeginRunRequest{Purpose: steps.Purpose{Subject: "a step"}, Files: []op.File{{Text: "{}"}}})
	Check(t, err)
	made, err := steps.EndRun.Call(t.Context(), (*op.Handle)(l), steps.EndRunRequest{
		SubmitRequest: ledger.SubmitRequest{Need: begun.Claim.Need, Token: begun.Token, Files: []ledger.File{file}}, Command: begun.Command, Inputs: inputs,
	})
	Check(t, err)
	return made.Artifacts[0]
}
