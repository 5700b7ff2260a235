package pulls

import (
	"cmp"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/pulled"
	"github.com/record/record/internal/rules/work"
)

// A PulledResult is files that were submitted together. It gets a need and a claim of its own.
type PulledResult struct {
	Kind     string        `json:"kind"`
	Subject  string        `json:"subject"`
	Implicit bool          `json:"implicit,omitzero"`
	Failed   string        `json:"failed,omitzero"` // why it is not accepted work, which only an ancestor may be
	List     *PulledList   `json:"list,omitzero"`
	Pieces   []PulledPiece `json:"pieces"`
}

// A PulledList is the inputs that a result's files share. With a command it is a step.
type PulledList struct {
	Inputs  []string          `json:"inputs,omitempty"`
	Places  []work.Place      `json:"places,omitempty"`
	Changed []string          `json:"changed,omitempty"`
	Command *artifact.Content `json:"command,omitzero"`
}

// A PulledPiece is one artifact.
type PulledPiece struct {
	pulled.First
	Parents []string `json:"parents,omitempty"`
}

func (r recorder) result(res PulledResult) error {
	var bodies []work.ArtifactSubmitted
	var firsts []pulled.First
	for _, p := range res.Pieces {
		if _, held := pulled.Find(&r.View, p.Line.Head().Hash); held {
			continue
		}
		b, err := r.restate(p)
		if err != nil {
			return err
		}
		bodies, firsts = append(bodies, b), append(firsts, p.First)
	}
	if len(bodies) == 0 {
		return nil
	}
	under, err := r.claim(res)
	if err != nil {
		return err
	}
	for i := range bodies {
		b := &bodies[i]
		b.Need, b.Claim, b.TokenHash, b.Status = under.Need, under.Claim, under.TokenHash, work.Accepted
		if res.Failed != "" {
			b.Status, b.Mode, b.Reason = work.Failed, work.Failed, res.Failed
		}
		if len(bodies) > 1 {
			b.Part, b.Parts = i+1, len(bodies)
		}
	}
	if res.List != nil {
		err = r.step(*res.List, under, bodies)
	} else {
		err = each(bodies, func(b work.ArtifactSubmitted) error { return r.Emit(b) })
	}
	for i := 0; i < len(bodies) && err == nil; i++ {
		id, _ := work.ByOrigin(&r.View, bodies[i].Origin)
		err = r.Emit(pulled.Work{Artifact: id, First: firsts[i]})
	}
	return err
}

func (r recorder) restate(p PulledPiece) (b work.ArtifactSubmitted, err error) {
	first, err := p.Line.Read()
	if err == nil {
		b, err = pulled.Restate(p.Ledger, first)
	}
	if err != nil {
		return b, err
	}
	came, err := r.store(b.Content)
	b.Parents, b.Unstored = r.ids(p.Parents), !came
	return b, err
}

func (r recorder) claim(res PulledResult) (artifact.Record, error) {
	under := artifact.Record{Need: r.NextID('n'), TokenHash: op.HashToken(op.RandomToken())}
	if err := mission.CheckNotAtWork(&r.View, r.Actor, true); err != nil {
		return under, err
	}
	posted := work.NeedPosted{Kind: cmp.Or(res.Kind, "work"), Subject: res.Subject, Urgency: op.DefaultUrgency, Attempts: 1, Implicit: res.Implicit}
	if err := r.Emit(posted); err != nil {
		return under, err
	}
	under.Claim = r.NextID('c')
	return under, r.Emit(work.ClaimGranted{Need: under.Need, TokenHash: under.TokenHash, Expires: r.Now.Add(op.DefaultLease)})
}

func (r recorder) step(l PulledList, under artifact.Record, outputs []work.ArtifactSubmitted) error {
	list := work.InputsListed{Inputs: r.ids(l.Inputs), Changed: l.Changed}
	for _, place := range l.Places {
		list.Places = append(list.Places, work.Place{Artifact: r.id(place.Artifact), Path: place.Path})
	}
	if l.Command != nil {
		came, err := r.store(*l.Command)
		if err != nil {
			return err
		}
		list.Command, under.Content, under.Name, under.Type = r.NextID('a'), *l.Command, "command.json", steps.CommandType
		command := work.ArtifactSubmitted{Record: under, Status: work.Partial, Mode: work.Partial, Placement: work.Placement{Unstored: !came}}
		if err := r.Emit(command); err != nil {
			return err
		}
		for _, b := range outputs {
			b.Attrs[pulled.CommandAttr] = list.Command
		}
	}
	return results.EmitStep(r.Writing, outputs, list)
}
