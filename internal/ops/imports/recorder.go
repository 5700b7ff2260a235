package imports

import (
	"cmp"
	"iter"
	"slices"

	"github.com/record/record/internal/engine/views/datasets"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/work"
)

// A recorder brings the ledger's needs, claims and artifacts into line with what has been reported.
// Reports say what each run did, whatever their order; the recorder adds what is lacking, and corrects
// the inputs that it chose on less knowledge.
type recorder struct {
	op.Writing
	view   *rules.View
	before []datasets.Run  // the runs that have new reports, as they were
	queue  []string        // the needs of the runs to go through
	begun  map[string]bool // those that have been, or are being, gone through
	again  []string        // those that passed over a version because it was not recorded yet
}

func newRecorder(w op.Writing) *recorder {
	return &recorder{Writing: w, view: &w.View, begun: map[string]bool{}}
}

func (r *recorder) settle() error {
	r.queueAffected()
	for range 2 {
		for _, need := range r.queue {
			if err := r.record(need); err != nil {
				return err
			}
		}
		r.queue, r.again = r.again, nil
		for _, need := range r.queue {
			delete(r.begun, need)
		}
	}
	return nil
}

// queueAffected adds the runs that used a dataset around a time at which it gained or lost a version.
func (r *recorder) queueAffected() {
	type change struct {
		dataset datasets.Dataset
		time    string
	}
	seen := map[change]bool{}
	for _, old := range r.before {
		for _, step := range slices.Concat(old.Steps(), datasets.RunOf(r.view, old.Need).Steps()) {
			for _, write := range step.Writes {
				d, times := datasets.Of(r.view, write.Dataset), []string{write.Time, cmp.Or(write.Early, write.Time)}
				if step.Phase == foreign.Declared {
					times = []string{""}
				}
				for _, time := range times {
					if !seen[change{d, time}] {
						seen[change{d, time}] = true
						r.queue = append(r.queue, d.Affected(r.view, time)...)
					}
				}
			}
		}
	}
}

// record goes through one run.
func (r *recorder) record(need string) error {
	if r.begun[need] {
		return nil
	}
	r.begun[need] = true
	run := datasets.RunOf(r.view, need)
	standing := map[string]bool{}
	for _, step := range run.Steps() {
		claim, recorded := r.claimOf(run, step.Anchors...)
		standing[run.ClaimOrigin(step.Anchors[0])] = true
		var err error
		if recorded {
			err = r.correct(run, step, claim)
		} else {
			err = r.add(run, step)
		}
		if err != nil {
			return err
		}
	}
	// What a job seemed to have streamed is withdrawn if it turns out to be a batch job.
	for i, report := range run.Reports {
		if report.Phase != foreign.Running {
			continue
		}
		if claim, recorded := r.claimOf(run, i); recorded && !standing[claim.Origin] {
			if err := r.relist(r.listOf(claim), nil); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *recorder) claimOf(run datasets.Run, anchors ...int) (work.Claim, bool) {
	for _, anchor := range anchors {
		if id, recorded := work.ByOrigin(r.view, run.ClaimOrigin(anchor)); recorded {
			claim, err := work.GetClaim(r.view, id)
			return claim, err == nil
		}
	}
	return work.Claim{}, false
}

// listOf returns the list of a step's inputs. One that format 1 recorded has none.
func (r *recorder) listOf(claim work.Claim) string {
	last, _ := work.GetArtifact(r.view, claim.LastArtifact)
	return last.Inputs
}

// correct gives a recorded step the inputs and outputs that it is now known to have.
func (r *recorder) correct(run datasets.Run, step datasets.Step, claim work.Claim) error {
	list := r.listOf(claim)
	if list == "" {
		return nil
	}
	inputs, err := r.inputs(run, step, list)
	if err == nil {
		err = r.relist(list, inputs)
	}
	need, _ := work.GetNeed(r.view, claim.Need)
	if err != nil || step.Failed() || need.Status == work.Stopped || need.HeldAgainst(r.Actor) {
		return err
	}
	outputs, err := r.outputs(run, step, claim.Origin)
	for _, b := range outputs {
		if _, recorded := work.ByOrigin(r.view, b.Origin); !recorded && err == nil {
			b.Need, b.Claim, b.TokenHash, b.Inputs, b.Late = claim.Need, claim.ID, claim.TokenHash, list, true
			err = r.Emit(b)
		}
	}
	return err
}

// relist makes a list hold some inputs. One that passes on a mark stays, so that no report washes a veto off.
func (r *recorder) relist(list string, inputs []string) error {
	wanted := make(map[string]bool, len(inputs))
	for _, id := range inputs {
		wanted[id] = true
	}
	for part, ok := work.GetList(r.view, list); ok; part, ok = work.GetList(r.view, part.Extends) {
		var drop []string
		for _, id := range work.Above(r.view, part.ID) {
			if !wanted[id] && !work.IsList(id) && !contest.PassesMarks(r.view, id) {
				drop = append(drop, id)
			}
			delete(wanted, id)
		}
		for some := range slices.Chunk(drop, linksPerEvent) {
			if err := r.Emit(foreign.ParentsLinked{Child: part.ID, Drop: some}); err != nil {
				return err
			}
		}
	}
	for some := range slices.Chunk(slices.DeleteFunc(inputs, func(id string) bool { return !wanted[id] }), linksPerEvent) {
		if err := r.Emit(foreign.ParentsLinked{Child: list, Add: some}); err != nil {
			return err
		}
	}
	return nil
}

// inputs returns the versions that a step read. list is the step's own, if it is recorded.
func (r *recorder) inputs(run datasets.Run, step datasets.Step, list string) ([]string, error) {
	p := picker{recorder: r, need: run.Need, list: list, listed: map[string]bool{}}
	for _, id := range work.ListedIn(r.view, list) {
		p.listed[id] = true
	}
	var inputs []string
	for _, read := range step.Reads {
		id, err := p.pick(run.Candidates(r.view, step, read))
		if err == nil && id == "" {
			id, err = r.addSource(run, read)
		}
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, id)
	}
	for _, write := range step.Writes {
		if inner, continues := run.Continued(r.view, step, write); continues {
			id, err := p.pick(slices.Values([]datasets.Version{inner}))
			if err != nil {
				return nil, err
			}
			inputs = append(inputs, id)
		}
	}
	return slices.DeleteFunc(records.Distinct(inputs), func(id string) bool { return id == "" }), nil
}

// A picker chooses the inputs of one step.
type picker struct {
	*recorder
	need, list string
	listed     map[string]bool
}

// pick returns the first version that makes no cycle, which jobs with a coarse clock can otherwise do.
// It records that version's run first, if it has to.
func (p picker) pick(candidates iter.Seq[datasets.Version]) (string, error) {
	for passed := 0; ; passed++ {
		// The state must not change while the candidates are read.
		version, found := nth(candidates, passed)
		if !found {
			return "", nil
		}
		id, recorded := version.ID(p.view)
		if !recorded {
			if err := p.record(version.Need); err != nil {
				return "", err
			}
			if id, recorded = version.ID(p.view); !recorded {
				p.again = append(p.again, p.need)
				continue
			}
		}
		if p.list == "" || p.listed[id] || !foreign.WouldLoop(p.view, p.list, []string{id}) {
			return id, nil
		}
	}
}

func nth(versions iter.Seq[datasets.Version], n int) (datasets.Version, bool) {
	for version := range versions {
		if n--; n < 0 {
			return version, true
		}
	}
	return datasets.Version{}, false
}
