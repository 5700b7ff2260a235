package datasets

import (
	"cmp"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A Reader answers many questions about one state, and works out the steps of each run only once.
type Reader struct {
	*rules.View
	steps map[string]map[string]RunStep // by a run's need, and then by the origin of a claim
}

// A RunStep is a step with its run.
type RunStep struct {
	Run *Run
	Step
}

// NewReader returns a Reader of v.
func NewReader(v *rules.View) Reader { return Reader{v, map[string]map[string]RunStep{}} }

// StepOf returns the step that an artifact was recorded for. There is none for a source, for a version
// that no report tells of, or if later reports have shown that there was no such step.
func (r Reader) StepOf(a work.Artifact) (step RunStep, found, reported bool) {
	n, _ := work.Needs.Get(r.State, state.ID(a.Need))
	need := cmp.Or(n.Attrs[AttrRepeats], n.ID)
	byClaim, known := r.steps[need]
	if !known {
		run := RunOf(r.View, need)
		if len(run.Reports) > 0 {
			byClaim = map[string]RunStep{}
		}
		for _, s := range run.Steps() {
			for _, anchor := range s.Anchors {
				byClaim[run.ClaimOrigin(anchor)] = RunStep{&run, s}
			}
		}
		r.steps[need] = byClaim
	}
	k, _ := work.Claims.Get(r.State, state.ID(a.Claim))
	step, found = byClaim[k.Origin]
	return step, found, byClaim != nil && a.Inputs != ""
}

// Withdrawn reports whether an artifact was recorded on the word of some of the reports, and would not
// have been had they all come at once. One that is built on or has a mark never counts as withdrawn.
func (r Reader) Withdrawn(a work.Artifact) bool {
	if a.Attrs[work.AttrSource] != work.OpenLineage || a.Origin == "" || builtOn(r.View, a.ID) {
		return false
	}
	if m := contest.MarksOf(r.View, a.ID); m.Vetoed() || m.Tainted() || m.Disputed() || len(contest.Grafts(r.View, a.ID)) > 0 {
		return false
	}
	name, isVersion := NameOf(a.ArtifactSubmitted)
	if isVersion && a.Origin == SourceOrigin(name) {
		return true
	}
	step, found, reported := r.StepOf(a)
	if !reported || !found {
		return reported
	}
	if _, wrote := step.Wrote(name); isVersion {
		return !wrote
	}
	return len(step.Writes) > 0
}

// WithdrawnID is Withdrawn for any id. A list is withdrawn with all of its outputs, and so is a need that
// the import made for them.
func (r Reader) WithdrawnID(id string) bool {
	if a, ok := work.Artifacts.Get(r.State, state.ID(id)); ok {
		return r.Withdrawn(a)
	}
	claim := ""
	if list, ok := work.GetList(r.View, id); ok {
		claim = list.Claim
	} else if n, _ := work.Needs.Get(r.State, state.ID(id)); n.RunsElsewhere() && n.Implicit && !builtOn(r.View, id) {
		claim = n.LastClaim
	}
	k, _ := work.Claims.Get(r.State, state.ID(claim))
	if k.Attrs[work.AttrSource] != work.OpenLineage {
		return false
	}
	return !slices.ContainsFunc(work.ArtifactsOf(r.View, k), func(a work.Artifact) bool { return !r.Withdrawn(a) })
}
