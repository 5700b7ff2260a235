package openlineage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/record/record/internal/importers/plan"
)

// planner adds attempts in the order in which they ended. An input points at the last version of
// its dataset that the ledger holds by then, so no order of events can make a cycle.
type planner struct {
	plan     *plan.Plan
	runs     map[string]*run
	writers  map[write][]*attempt
	earliest map[name]time.Time // the time of each dataset's first version in the plan
}

type write struct {
	dataset name
	time    time.Time
}

func newPlanner(p *plan.Plan, runs map[string]*run) *planner {
	return &planner{plan: p, runs: runs, writers: map[write][]*attempt{}, earliest: map[name]time.Time{}}
}

func (p *planner) addAll() {
	var attempts []*attempt
	var unfinished []*run
	for _, id := range slices.Sorted(maps.Keys(p.runs)) {
		r := p.runs[id]
		slices.SortFunc(r.events, (*event).compare)
		ended, going := r.attempts()
		attempts = append(attempts, ended...)
		if going {
			unfinished = append(unfinished, r)
		}
	}
	slices.SortStableFunc(attempts, func(a, b *attempt) int { return a.end.time.Compare(b.end.time) })
	for _, a := range attempts {
		for dataset := range a.writes {
			if key := (write{dataset, a.end.time}); a.succeeded() {
				p.writers[key] = append(p.writers[key], a)
			}
		}
	}
	for _, a := range attempts {
		p.addAttempt(a)
	}
	for _, r := range unfinished {
		last := r.events[len(r.events)-1]
		p.plan.Warn(last.at, "run %s of %s has not ended; import it again once it has", r.id, last.job.Name)
		p.addNeed(r)
	}
}

func (p *planner) addNeed(r *run) {
	if r.posted {
		return
	}
	r.posted = true
	first := r.events[0]
	need := &plan.Need{
		Origin: runOrigin(r.id), Kind: "job", Subject: first.job.Name,
		Attempts: 1, // a run that failed is history, and no work for anyone to claim
		Attrs:    attrs(r.id, first).With("namespace", first.job.Namespace),
	}
	if parent := r.parent(); parent != "" {
		need.Parent = plan.Ref{Origin: runOrigin(parent), Name: parent}
		if p.runs[parent] != nil {
			p.addNeed(p.runs[parent])
		}
	}
	p.plan.Steps = append(p.plan.Steps, plan.Step{Need: need, At: first.at})
}

func (p *planner) addAttempt(a *attempt) {
	if a.added {
		return
	}
	a.added = true
	var parents []plan.Ref
	for _, dataset := range sortedNames(a.reads) {
		parents = append(parents, p.input(a, dataset))
	}
	p.addNeed(a.run)
	claim := &plan.Attempt{
		Origin: fmt.Sprintf("%s:%s@%s", runOrigin(a.run.id), a.end.phase, sortable(a.end.time)),
		Need:   runOrigin(a.run.id), Attrs: attrs(a.run.id, a.first),
	}
	if a.succeeded() {
		for _, dataset := range sortedNames(a.writes) {
			version := dataset.artifact(sortable(a.end.time)+" "+a.run.id, a.writes[dataset])
			version.Parents = parents
			claim.Artifacts = append(claim.Artifacts, version)
			if _, known := p.earliest[dataset]; !known {
				p.earliest[dataset] = a.end.time
			}
		}
	} else if claim.Failed = a.end.phase.String(); a.problem != "" {
		claim.Failed += ": " + a.problem
	}
	if len(claim.Artifacts) == 0 {
		claim.Artifacts = []plan.Artifact{{
			Origin: claim.Origin + ":event", Type: "run-event", Name: a.end.job.Name,
			Parents: parents, Attrs: attrs(a.run.id, a.end), Bytes: a.end.bytes,
		}}
	}
	p.plan.Steps = append(p.plan.Steps, plan.Step{Attempt: claim, At: a.end.at})
}

// input points at the version of a dataset that a read. Where no run had written one, it adds the
// dataset as a source.
func (p *planner) input(a *attempt, dataset name) plan.Ref {
	read := a.reads[dataset]
	if _, rewrites := a.writes[dataset]; !rewrites {
		// With a coarse clock, a writer can end at the same instant as its reader.
		key := write{dataset, read.time}
		writers := p.writers[key]
		delete(p.writers, key)
		for _, writer := range writers {
			p.addAttempt(writer)
		}
	}
	ref := plan.Ref{OrEarlier: true, Origin: dataset.series() + sortable(read.time) + "~", Name: dataset.Name}
	if earliest, known := p.earliest[dataset]; known && !earliest.After(read.time) {
		return ref
	}
	p.earliest[dataset] = time.Time{}
	version := dataset.artifact("0", read.event)
	need := &plan.Need{Origin: "openlineage:need-for:" + version.Origin, Kind: "source", Subject: dataset.Name, Attrs: made()}
	p.plan.Steps = append(p.plan.Steps, plan.Step{
		Unless: ref, Need: need, At: read.event.at,
		Attempt: &plan.Attempt{
			Origin: "openlineage:claim-for:" + version.Origin, Need: need.Origin,
			Attrs: made(), Artifacts: []plan.Artifact{version},
		},
	})
	return ref
}

// series is how the origins of a dataset's versions start. They go on with the time of the write.
func (n name) series() string {
	return fmt.Sprintf("openlineage:dataset:%q%q version ", n.Namespace, n.Name)
}

func (n name) artifact(version string, e *event) plan.Artifact {
	return plan.Artifact{
		Origin: n.series() + version, Type: "dataset", Name: n.Name, Bytes: e.bytes,
		Attrs: attrs(n.Name, e).With("namespace", n.Namespace),
	}
}

func runOrigin(id string) string { return "openlineage:run:" + id }

func sortable(t time.Time) string { return t.Format("2006-01-02T15:04:05.000000000Z") }

func attrs(id string, e *event) plan.Attrs {
	return plan.Attrs{}.With(plan.AttrSource, "openlineage", plan.AttrID, id,
		plan.AttrAgent, cmp.Or(e.job.Namespace, e.producer), plan.AttrTime, e.stamp, "producer", e.producer)
}

func made() plan.Attrs { return plan.Attrs{plan.AttrSource: "openlineage"}.Made() }
