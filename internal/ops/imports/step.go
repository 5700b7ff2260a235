package imports

import (
	"github.com/record/record/artifact"
	"github.com/record/record/internal/engine/views/datasets"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/work"
)

// add records a step that the ledger lacks.
func (r *recorder) add(run datasets.Run, step datasets.Step) error {
	inputs, err := r.inputs(run, step, "")
	if err != nil {
		return err
	}
	origin := run.ClaimOrigin(step.Anchors[0])
	outputs, err := r.outputs(run, step, origin)
	if err != nil {
		return err
	}
	n, err := work.GetNeed(r.view, run.Need)
	if err != nil {
		return err
	}
	claim := work.ClaimGranted{Need: n.ID, Provenance: work.Provenance{
		Origin: origin, Attrs: attributes(work.AttrSourceID, run.ID, attrAgent, n.Attrs[attrAgent], attrTime, foreign.Spell(step.Start)),
	}}
	switch free := n.Claim == "" && !n.HeldAgainst(r.Actor) && step.Phase != foreign.Running; {
	case free && n.Status == work.Open:
	case free && n.Status == work.Parked:
		err = r.Emit(work.NeedReopened{Need: n.ID})
	case free && n.Answered() && step.Failed():
		claim.Contest = true
	default:
		claim.Need = r.NextID('n')
		err = r.Emit(work.NeedPosted{
			Kind: n.Kind, Subject: n.Subject, Urgency: n.Urgency, Attempts: 1, Parent: n.ID, Implicit: true,
			Provenance: work.Provenance{Origin: "openlineage:need-for:" + origin, Attrs: attributes(
				attrMadeBy, madeByImport, datasets.AttrRepeats, n.ID, datasets.AttrNamespace, run.Job.Namespace)},
		})
	}
	if err != nil {
		return err
	}
	if err := grant(r.Writing, claim, outputs); err != nil {
		return err
	}
	return results.EmitStep(r.Writing, outputs, work.InputsListed{Inputs: inputs})
}

// grant emits a claim, and puts under it the artifacts that are to be submitted together.
func grant(w op.Writing, claim work.ClaimGranted, bodies []work.ArtifactSubmitted) error {
	claim.TokenHash, claim.Expires = op.HashToken(op.RandomToken()), w.Now.Add(op.DefaultLease)
	for i := range bodies {
		b := &bodies[i]
		if b.Need, b.Claim, b.TokenHash = claim.Need, w.NextID('c'), claim.TokenHash; len(bodies) > 1 {
			b.Part, b.Parts = i+1, len(bodies)
		}
	}
	return w.Emit(claim)
}

// outputs returns a version for each of a step's writes or, if it has none, its closing event.
func (r *recorder) outputs(run datasets.Run, step datasets.Step, claim string) ([]work.ArtifactSubmitted, error) {
	var outputs []work.ArtifactSubmitted
	for _, write := range step.Writes {
		b, err := r.version(run, write, datasets.VersionOrigin(claim, write.Dataset))
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, b)
	}
	if len(outputs) == 0 {
		b, err := r.artifact(run, step.Anchors[0], datasets.EventOrigin(claim))
		if err != nil {
			return nil, err
		}
		b.Type, b.Name, b.Attrs[work.AttrSourceID] = datasets.RunEventType, run.Job.Name, run.ID
		if step.Failed() {
			// Its message may hold anything, so that stays in the event's object.
			b.Status, b.Mode, b.Reason = work.Failed, work.Failed, step.Phase
		}
		outputs = append(outputs, b)
	}
	for _, b := range outputs {
		switch step.Phase {
		case foreign.Declared:
			b.Attrs[datasets.AttrDeclared] = "true"
		case foreign.Running:
			b.Attrs[datasets.AttrRunning] = "true"
		}
	}
	return outputs, nil
}

func (r *recorder) version(run datasets.Run, use datasets.Use, origin string) (work.ArtifactSubmitted, error) {
	b, err := r.artifact(run, use.Report, origin)
	if err == nil {
		b.Type, b.Name, b.Attrs[attrTime] = datasets.DatasetType, use.Dataset.Name, foreign.Spell(use.Time)
		b.Attrs[work.AttrSourceID], b.Attrs[datasets.AttrNamespace] = use.Dataset.Name, use.Dataset.Namespace
	}
	return b, err
}

// artifact starts a record of the bytes of one of a run's events.
func (r *recorder) artifact(run datasets.Run, at int, origin string) (work.ArtifactSubmitted, error) {
	report, kept := run.EventOf(at)
	if !kept {
		return work.ArtifactSubmitted{}, rules.Invalid("no report of the run %.200s has a file", run.ID)
	}
	job := work.ProvenanceOf(r.view, run.Need).Attrs
	b := work.ArtifactSubmitted{Record: artifact.Record{Content: report.Event}, Status: work.Accepted, Provenance: work.Provenance{
		Origin: origin, Attrs: attributes(attrAgent, job[attrAgent], attrTime, foreign.Spell(report.Time), attrProducer, job[attrProducer]),
	}}
	_, b.Unstored = custody.RedactionOf(r.view, b.Digest)
	return b, nil
}

// addSource records a dataset as it was before any run that the ledger knows of wrote it.
func (r *recorder) addSource(run datasets.Run, read datasets.Use) (string, error) {
	origin := datasets.SourceOrigin(read.Dataset)
	if _, recorded := work.ByOrigin(r.view, origin); recorded {
		return "", nil // it was passed over, since it would make a cycle
	}
	b, err := r.version(run, read, origin)
	if err != nil {
		return "", err
	}
	made := attributes(attrMadeBy, madeByImport)
	claim := work.ClaimGranted{Need: r.NextID('n'), Provenance: work.Provenance{Origin: "openlineage:claim-for:" + origin, Attrs: made}}
	err = r.Emit(work.NeedPosted{
		Kind: "source", Subject: read.Dataset.Name, Urgency: op.DefaultUrgency, Attempts: 1, Implicit: true,
		Provenance: work.Provenance{Origin: "openlineage:need-for:" + origin, Attrs: made},
	})
	bodies := []work.ArtifactSubmitted{b}
	if err == nil {
		err = grant(r.Writing, claim, bodies)
	}
	if err != nil {
		return "", err
	}
	id := r.NextID('a')
	return id, r.Emit(bodies[0])
}
