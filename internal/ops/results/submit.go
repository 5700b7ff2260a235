// Package results has the operations that hand in work and read it back.
package results

import (
	"maps"
	"strings"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/due"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/gate"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// SubmitRequest hands in work under a claim. A failure or an answer needs no file: its text then
// stands as the bytes.
type SubmitRequest struct {
	Need    string    `json:"need"`
	Token   string    `json:"token"`
	Files   []op.File `json:"files,omitempty"`
	Parents []string  `json:"parents,omitempty"` // the default is the grant's Parents
	Type    string    `json:"type,omitzero"`
	Partial bool      `json:"partial,omitzero"` // the claim goes on
	Failed  string    `json:"failed,omitzero"`  // why the attempt failed; the need reopens
	Private bool      `json:"private,omitzero"` // a server keeps the files' bytes to this voice and admins

	Answer  string    `json:"answer,omitzero"` // needs Source and Vintage
	Source  string    `json:"source,omitzero"`
	Vintage string    `json:"vintage,omitzero"` // the edition or date of the source's data
	Fetched time.Time `json:"fetched,omitzero"` // beside a source, the default is now

	Findings []records.Finding `json:"findings,omitempty"`
	Cost     records.Amount    `json:"cost,omitzero"` // of all the work under the claim so far

	Attrs map[string]string `json:"attrs,omitempty"`
}

// A Submission is the artifacts that were submitted together. They share one status.
type Submission struct {
	Status    string             `json:"status"`
	Artifacts []records.Artifact `json:"artifacts"`
}

func (req SubmitRequest) Uploads() []op.File {
	switch {
	case len(req.Files) > 0:
		return req.Files
	case req.Failed != "":
		return []op.File{{Name: "failure.txt", Text: req.Failed + "\n"}}
	case req.Answer != "":
		return []op.File{{Name: "answer.txt", Text: req.Answer + "\n"}}
	}
	return nil
}

// MakePrivate sets Private.
func (req *SubmitRequest) MakePrivate() { req.Private = true }

var Submit = op.Def[SubmitRequest, Submission]{
	Name: "submit", Summary: "Hand in a result, a partial result or a failure under a claim.", Access: op.WriteAccess, ForWorkers: true,
	Precheck: func(v *rules.View, req SubmitRequest) error {
		_, _, _, err := req.Resolve(v)
		return err
	},
	Plan: PlanSubmit,
	Reply: func(v *rules.View, _ SubmitRequest, events []rules.Event) (Submission, error) {
		return submissionView(v, events)
	},
	Refusal: Submission.refusal,
}

// Resolve finds what the request names.
func (req SubmitRequest) Resolve(v *rules.View) (k work.Claim, n work.Need, parents []string, err error) {
	switch {
	case rules.Blank(req.Need):
		err = rules.Invalid("%v: it has no need; name the need that it answers", artifact.ErrInvalid)
	case rules.Blank(req.Token):
		err = rules.Invalid("%v: it has no token; record claim gives one", artifact.ErrInvalid)
	case req.Partial && req.Failed != "":
		err = rules.Invalid("work is partial or failed, not both")
	case !req.Fetched.IsZero() && rules.At(req.Fetched) == 0:
		err = rules.Invalid("the fetched time is the start of 1970, which stands for no time; give the true one, or none for now")
	case req.Private && req.Answer != "" && len(req.Files) == 0:
		err = rules.Invalid("an answer is text in the chain, which every reader sees; to keep it private, submit it as a file")
	case len(req.Uploads()) == 0:
		err = rules.Invalid("there is nothing to submit; give a file, an answer or the reason for a failure")
	default:
		n, err = records.FindNeed(v, req.Need)
	}
	if err == nil {
		k, err = records.ClaimByToken(v, req.Token)
	}
	if err == nil {
		err = work.CheckIssuedFor(k, n.ID)
	}
	if err == nil {
		err = records.CheckOriginals(v, req.Files)
	}
	if err == nil {
		parents, err = records.ArtifactIDs(v, req.Parents)
	}
	if err == nil && len(parents) == 0 {
		parents = work.DefaultParents(v, n)
	}
	return k, n, parents, err
}

// PlanSubmit emits the events of a submit.
func PlanSubmit(w op.Writing, req SubmitRequest) error { return PlanStep(w, req, nil) }

// PlanStep is PlanSubmit for the outputs of a step, whose inputs are their only parents. A nil step is none.
func PlanStep(w op.Writing, req SubmitRequest, step *work.InputsListed) error {
	return plan(w, req, step, false)
}

// PlanDelivery is PlanSubmit for a commit that was checked against its branch. No other request can say that it was.
func PlanDelivery(w op.Writing, req SubmitRequest) error { return plan(w, req, nil, true) }

func plan(w op.Writing, req SubmitRequest, step *work.InputsListed, delivery bool) error {
	k, n, parents, err := req.Resolve(&w.View)
	if err != nil {
		return err
	}
	bodies := req.Events(w, k, n)
	if bodies[0].Cost, err = req.Cost.Parse("cost"); err != nil {
		return err
	}
	for _, f := range req.Findings {
		bodies[0].Findings = append(bodies[0].Findings, gate.Finding(f))
	}
	for _, body := range bodies {
		if err := custody.CheckKept(&w.View, body.Digest); err != nil && !body.Unstored {
			return err
		}
	}
	if first, ok := req.submittedBefore(&w.View, n, bodies, parents); ok {
		w.Repeat(state.Seq(first))
		return nil
	}
	if g, lapsed := agreement.ReleaseDue(&w.View, n.ID); lapsed {
		if err := due.SettleVersion(w, g, g.Bound); err != nil {
			return err
		}
		return plan(w, req, step, delivery)
	}
	if bodies[0].Status == work.Accepted && !delivery && agreement.IsCommitment(&w.View, n) {
		return agreement.NotADelivery(n.ID)
	}
	for i, body := range bodies {
		if !body.Unstored {
			w.Store(w.Staged[i])
		}
	}
	if step != nil {
		return emitWithList(w, bodies, *step)
	}
	return emitWithParents(w, bodies, parents)
}

func (req SubmitRequest) Events(w op.Writing, k work.Claim, n work.Need) []work.ArtifactSubmitted {
	body := work.ArtifactSubmitted{
		Record:     artifact.Record{Need: n.ID, Claim: k.ID, TokenHash: op.HashToken(req.Token), Type: strings.TrimSpace(req.Type)},
		Reason:     req.Failed,
		Private:    req.Private,
		Statement:  work.Statement{Answer: req.Answer, Source: req.Source, Vintage: req.Vintage, Fetched: rules.At(req.Fetched)},
		Provenance: work.Provenance{Attrs: maps.Clone(req.Attrs)},
	}
	if req.Partial {
		body.Mode = work.Partial
	} else if req.Failed != "" {
		body.Mode = work.Failed
	}
	if body.Source != "" && body.Fetched == 0 {
		body.Fetched = w.Now
	}
	body.Status = work.Judge(k, n, w.Actor, body.Mode)

	files := req.Uploads()
	bodies := make([]work.ArtifactSubmitted, len(files))
	for i, f := range files {
		// A file's name need not be UTF-8, and is only a label here.
		body.Name, body.Content = strings.ToValidUTF8(f.Name, "\uFFFD"), w.Staged[i].Content()
		body.Placement, body.Parents = work.Placement{Path: f.At, Executable: f.Executable, Unstored: f.Ref != nil}, nil
		body.Blank = body.Status == work.Pending && w.IsBlank(body.Digest)
		if f.From != "" {
			body.Parents = []string{records.CleanID(f.From)}
		}
		if len(files) > 1 {
			body.Part, body.Parts = i+1, len(files)
		}
		bodies[i] = body
	}
	return bodies
}
