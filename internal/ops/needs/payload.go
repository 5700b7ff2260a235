package needs

import (
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// inputKind is the type of a payload, and the kind of the need that it is recorded under.
const inputKind = "input"

// maxInputs keeps a need's event, and the events of its results, far under the limit of a line.
const maxInputs = 10_000

// emitPayload records the files that come with a need, and returns all of its inputs.
func emitPayload(w op.Writing, of work.NeedPosted, files []op.File) ([]string, error) {
	inputs := of.Payload
	if len(inputs)+len(files) > maxInputs {
		return nil, rules.Invalid("%d inputs are over the limit of %d for one need; pack them into an archive", len(inputs)+len(files), maxInputs)
	}
	if len(files) == 0 {
		return inputs, nil
	}
	proof := artifact.Record{Need: w.NextID('n'), TokenHash: op.HashToken(op.RandomToken()), Type: inputKind}
	if err := w.Emit(work.NeedPosted{Kind: inputKind, Subject: of.Subject, Urgency: op.DefaultUrgency, Attempts: op.DefaultAttempts, Implicit: true}); err != nil {
		return nil, err
	}
	proof.Claim = w.NextID('c')
	if err := w.Emit(work.ClaimGranted{Need: proof.Need, TokenHash: proof.TokenHash, Expires: w.Now.Add(op.DefaultLease)}); err != nil {
		return nil, err
	}
	for i, f := range files {
		if f.Ref != nil || f.At != "" || f.From != "" {
			return nil, rules.Invalid("a file that is posted with a need has only a name and its bytes; record it with add, and list it in inputs")
		}
		body := work.ArtifactSubmitted{Record: proof}
		body.Name, body.Content, body.Status = strings.ToValidUTF8(f.Name, "\uFFFD"), w.Staged[i].Content(), work.Accepted
		if len(files) > 1 {
			body.Part, body.Parts = i+1, len(files)
		}
		inputs = append(inputs, w.NextID('a'))
		if err := w.Emit(body); err != nil {
			return nil, err
		}
		w.Store(w.Staged[i])
	}
	return inputs, nil
}
