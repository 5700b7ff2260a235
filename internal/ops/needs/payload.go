package needs

import (
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/work"
)

// InputType is the type of a payload, and the kind of the need that it is recorded under.
const InputType = "input"

// maxInputs keeps a need's event, and the events of its results, far under the limit of a line.
const maxInputs = 10_000

// checkNotErased spares a need from using up its attempts on an input that no worker can get.
func checkNotErased(v *rules.View, inputs []string) error {
	for _, id := range inputs {
		a, _ := work.GetArtifact(v, id)
		if err := custody.CheckKept(v, a.Digest); err != nil {
			return err
		}
		if custody.Dropped(v, a.Digest) {
			return rules.Refuse("unstored", "the bytes of %s were dropped by record gc, so no worker could read them; give the file itself", id)
		}
	}
	return nil
}

// emitPayload records the files that come with a need, and returns all of its inputs.
func emitPayload(w op.Writing, of work.NeedPosted, files []op.File, private bool) ([]string, error) {
	inputs := of.Payload
	if len(inputs)+len(files) > maxInputs {
		return nil, rules.Invalid("%d inputs are over the limit of %d for one need; pack them into an archive", len(inputs)+len(files), maxInputs)
	}
	if len(files) == 0 {
		return inputs, nil
	}
	body, err := beginPayload(w, of)
	if err != nil {
		return nil, err
	}
	body.Private = private
	for i, f := range files {
		if f.Ref != nil || f.At != "" {
			return nil, rules.Invalid("a file that is posted with a need is stored, and has no path; record it with add, and list it in inputs")
		}
		if id := records.OwnPrivate(w, w.Staged[i].Content()); id != "" && !private {
			return nil, rules.Refuse("private", "an input has the bytes of your private %s, and posting them would let others read them; give %[1]s as the input to keep them private, or publish them first, by submitting or adding them without --private", id)
		}
		body.Name, body.Content, body.Parents = strings.ToValidUTF8(f.Name, "\uFFFD"), w.Staged[i].Content(), nil
		if f.From != "" {
			body.Parents = []string{records.CleanID(f.From)}
		}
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

// beginPayload returns what the events of the files have in common. A mission's worker may record nothing
// outside its claim, so its files are partial results of that. Anyone else's get a need of their own.
func beginPayload(w op.Writing, of work.NeedPosted) (body work.ArtifactSubmitted, err error) {
	if of.Under != nil {
		k, _ := work.ByToken(&w.View, of.Under.TokenHash)
		n, err := work.GetNeed(&w.View, k.Need)
		body.Record = artifact.Record{Need: n.ID, Claim: k.ID, TokenHash: of.Under.TokenHash, Type: InputType}
		body.Mode, body.Status = work.Partial, work.Judge(k, n, w.Actor, work.Partial)
		return body, err
	}
	body.Record, body.Status = artifact.Record{Need: w.NextID('n'), TokenHash: op.HashToken(op.RandomToken()), Type: InputType}, work.Accepted
	if err := w.Emit(work.NeedPosted{Kind: InputType, Subject: of.Subject, Urgency: op.DefaultUrgency, Attempts: op.DefaultAttempts, Implicit: true}); err != nil {
		return body, err
	}
	body.Claim = w.NextID('c')
	return body, w.Emit(work.ClaimGranted{Need: body.Need, TokenHash: body.TokenHash, Expires: w.Now.Add(op.DefaultLease)})
}
