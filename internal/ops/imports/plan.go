package imports

import (
	"cmp"
	"fmt"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// remainder returns the step without what the ledger holds of it.
func (step ImportStep) remainder(v *rules.View) (rest ImportStep, err error) {
	isNew := func(origin string) bool {
		if origin == "" {
			err = rules.Invalid("whatever is imported must have an origin")
		}
		_, held := work.ByOrigin(v, origin)
		return !held
	}
	if step.Need != nil && isNew(step.Need.Origin) {
		rest.Need = step.Need
	}
	if step.Attempt == nil {
		return rest, err
	}
	attempt := *step.Attempt
	attempt.Artifacts = nil
	for _, a := range step.Attempt.Artifacts {
		if isNew(a.Origin) {
			attempt.Artifacts = append(attempt.Artifacts, a)
		} else if err := a.checkSame(v); err != nil {
			return rest, err
		}
	}
	unclaimed := isNew(attempt.Origin)
	switch {
	case len(attempt.Artifacts) > 0:
		rest.Attempt = &attempt
		if !unclaimed {
			attempt.Origin = "" // the source has added results to an attempt that had ended
		}
	case len(step.Attempt.Artifacts) > 0:
		rest.Need = nil // it would be left open, with its result under another need
	case unclaimed:
		rest.Attempt = &attempt
	}
	return rest, err
}

func (a ImportArtifact) checkSame(v *rules.View) error {
	id, _ := work.ByOrigin(v, a.Origin)
	held, err := work.GetArtifact(v, id)
	if err == nil && held.Attrs[attrContentHash] != a.Attrs[attrContentHash] {
		return &rules.Refusal{Class: rules.BadInput, Code: "changed", Message: fmt.Sprintf(
			"%.200s was imported as %s with other content; restore it from record cat %[2]s, or import into another ledger", a.Origin, id)}
	}
	return err
}

func planImport(w op.Writing, step ImportStep) error {
	for _, link := range step.lackingLinks(&w.View) {
		if err := linkLate(w, link[0], link[1]); err != nil {
			return err
		}
	}
	step, err := step.remainder(&w.View)
	if err == nil && step.Need != nil {
		err = w.Emit(step.Need.event(&w.View))
	}
	if err == nil && step.Attempt != nil {
		err = step.Attempt.plan(w)
	}
	return err
}

func (n ImportNeed) event(v *rules.View) work.NeedPosted {
	posted := work.NeedPosted{
		Kind: n.Kind, Subject: n.Subject, Urgency: op.DefaultUrgency, Attempts: cmp.Or(n.Attempts, op.DefaultAttempts),
		Provenance: work.Provenance{Origin: n.Origin, Attrs: n.Attrs},
	}
	if n.Parent.Origin != "" {
		var parents []string
		if parents, posted.Attrs = findParents(v, []ImportRef{n.Parent}, n.Attrs); len(parents) > 0 {
			posted.Parent = parents[0]
		}
	}
	return posted
}

func (t ImportAttempt) plan(w op.Writing) error {
	id, _ := work.ByOrigin(&w.View, t.Need)
	n, err := work.GetNeed(&w.View, id)
	if err != nil {
		return rules.NotFound("need with the origin", t.Need)
	}
	free := (n.Status == work.Open || n.Status == work.Parked) && !n.HeldAgainst(w.Actor)
	switch {
	case !free && len(t.Artifacts) == 0:
		return nil // the need has moved on from a claim that produced nothing
	case !free:
		id = w.NextID('n')
		err = w.Emit(work.NeedPosted{
			Kind: n.Kind, Subject: n.Subject, Urgency: n.Urgency, Attempts: 1, Parent: n.Parent,
			Provenance: work.Provenance{Attrs: map[string]string{attrMadeBy: madeByImport, "repeats": n.ID}},
		})
	case n.Status == work.Parked:
		err = w.Emit(work.NeedReopened{Need: id})
	}
	if err != nil {
		return err
	}
	under := artifact.Record{Need: id, Claim: w.NextID('c'), TokenHash: op.HashToken(op.RandomToken())}
	err = w.Emit(work.ClaimGranted{
		Need: id, TokenHash: under.TokenHash, Expires: w.Now.Add(op.DefaultLease),
		Provenance: work.Provenance{Origin: t.Origin, Attrs: t.Attrs},
	})
	if err != nil {
		return err
	}
	if len(t.Artifacts) == 0 {
		return w.Emit(work.ClaimReleased{Claim: under.Claim, TokenHash: under.TokenHash, Reason: "it had not ended when it was imported"})
	}
	return t.submit(w, under)
}

func (t ImportAttempt) submit(w op.Writing, under artifact.Record) error {
	// Parents are found first, so that no result is taken for an earlier version of its own input.
	bodies := make([]work.ArtifactSubmitted, len(t.Artifacts))
	for i, a := range t.Artifacts {
		if a.File < 0 || a.File >= len(w.Staged) {
			return rules.Invalid("%.200s names file %d, and the request has %d", a.Origin, a.File, len(w.Staged))
		}
		b := work.ArtifactSubmitted{Record: under, Status: work.Accepted, Provenance: work.Provenance{Origin: a.Origin}}
		b.Content, b.Name, b.Type = w.Staged[a.File].Content(), a.Name, a.Type
		b.Parents, b.Attrs = findParents(&w.View, a.Parents, a.Attrs)
		if t.Failed != "" {
			b.Status, b.Mode, b.Reason = work.Failed, work.Failed, t.Failed
		}
		if len(bodies) > 1 {
			b.Part, b.Parts = i+1, len(bodies)
		}
		bodies[i] = b
	}
	for _, a := range t.Artifacts {
		w.Store(w.Staged[a.File])
	}
	if err := results.EmitTogether(w, bodies); err != nil {
		return err
	}
	for _, a := range t.Artifacts {
		if err := linkAwaiting(w, a); err != nil {
			return err
		}
	}
	return nil
}
