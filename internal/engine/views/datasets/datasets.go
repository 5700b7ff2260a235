// Package datasets keeps what OpenLineage events have reported: the runs, and for each dataset its
// names, its versions, and when it was read. Datasets are no paths of a workspace, so the paths view
// never sees them.
package datasets

import (
	"cmp"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A Version is a write of a dataset. It has either an artifact, or a run whose step makes one.
type Version struct {
	Time     string // empty for the source
	Artifact string

	Dataset     foreign.Name // as the run named it
	Need        string
	Run, Parent string // ids of runs
	Start       string
	Claims      []string // the origins that the step's claim may have
	Early       bool     // the step ended later, and may have written by now
	Declared    bool
	Linked      bool // it is declared to have inputs
}

// A moment is a run's reading or writing of a dataset.
type moment struct {
	Need  string
	Time  string
	Write bool
}

var (
	runs         = state.NewTable[Run]("run")
	versions     = state.NewList[Version]("dataset-versions")     // dataset, newest first
	declarations = state.NewList[Version]("dataset-declarations") // the same
	timeline     = state.NewList[moment]("dataset-timeline")      // dataset, oldest first
)

// Apply notes a report, an alias, or a version that no report tells of.
func Apply(s *state.State, e *rules.Event) {
	switch b := e.Content.(type) {
	case foreign.RunReported:
		old := RunOf(&rules.View{State: s}, b.Need)
		run := old.With(b.Reports)
		run.Parent = cmp.Or(run.Parent, b.Parent)
		runs.Put(s, state.ID(b.Need), run)
		inUse.Put(s, "", true)
		old.index(s, false)
		run.index(s, true)
	case foreign.DatasetAliased:
		join(s, b)
	case work.ArtifactSubmitted:
		// Sources have no list, and neither have the versions of format 1.
		if name, ok := NameOf(b); ok && (b.Inputs == "" || !hasRun(s, b.Need)) {
			noteArtifact(s, name, b.Origin, state.MakeID('a', e.Seq))
		}
	}
}

func hasRun(s *state.State, need string) bool {
	if _, reported := runs.Get(s, state.ID(need)); reported {
		return true
	}
	n, _ := work.Needs.Get(s, state.ID(need))
	_, reported := runs.Get(s, state.ID(n.Attrs[AttrRepeats]))
	return reported
}

func noteArtifact(s *state.State, name foreign.Name, origin, id string) {
	version := Version{Artifact: id, Dataset: name}
	if _, label, _ := splitOrigin(origin); len(label) > len(foreign.TimeLayout) {
		version.Time = label[:len(foreign.TimeLayout)]
	}
	d := state.Key(enrol(s, name))
	versions.Put(s, d+newestFirst(version.Time)+state.Long(origin), version)
	if version.Time != "" {
		timeline.Put(s, d+state.Key(version.Time)+state.Long(origin), moment{Time: version.Time, Write: true})
	}
}

// RunOf returns what has been reported of the run that a need stands for.
func RunOf(v *rules.View, need string) Run {
	if run, reported := runs.Get(v.State, state.ID(need)); reported {
		return run
	}
	n, _ := work.Needs.Get(v.State, state.ID(need))
	return Run{Need: n.ID, Origin: n.Origin, ID: n.Attrs[work.AttrSourceID], Job: foreign.Name{Namespace: n.Attrs[AttrNamespace], Name: n.Subject}}
}

// newestFirst inverts a time, since lists are read forwards only. No time at all comes last.
func newestFirst(time string) state.Key {
	inverted := make([]byte, len(foreign.TimeLayout))
	copy(inverted, time)
	for i := range inverted {
		inverted[i] = ^inverted[i]
	}
	return state.Key(inverted)
}

// rank orders the runs that write at one instant, by nothing that depends on this ledger.
func (r Run) rank() state.Key { return state.Long(r.ID + "\x00" + quoted(r.Job)) }

// index puts the run's rows into the lists of its datasets, or takes them out.
func (r Run) index(s *state.State, put bool) {
	if len(r.Reports) == 0 {
		return
	}
	rank := r.rank()
	for _, step := range r.Steps() {
		for _, u := range step.Reads {
			key := state.Key(enrol(s, u.Dataset)) + state.Key(u.Time) + rank + nameKey(u.Dataset)[:8]
			set(s, timeline, key, moment{Need: r.Need, Time: u.Time}, put)
		}
		version := Version{
			Need: r.Need, Run: r.ID, Parent: r.Parent, Start: step.Start,
			Declared: step.Phase == foreign.Declared, Linked: len(step.Reads) > 0,
		}
		for _, anchor := range step.Anchors {
			if origin := r.ClaimOrigin(anchor); len(version.Claims) == 0 || version.Claims[len(version.Claims)-1] != origin {
				version.Claims = append(version.Claims, origin)
			}
		}
		for _, u := range step.Writes {
			d, tail := state.Key(enrol(s, u.Dataset)), rank+nameKey(u.Dataset)[:8]+state.Key(step.Phase[:1])
			version.Dataset, version.Time, version.Early = u.Dataset, u.Time, false
			if version.Declared {
				set(s, declarations, d+newestFirst(u.Time)+tail, version, put)
				continue
			}
			set(s, versions, d+newestFirst(u.Time)+tail, version, put)
			set(s, timeline, d+state.Key(u.Time)+tail, moment{r.Need, u.Time, true}, put)
			if u.Early != "" {
				version.Time, version.Early = u.Early, true
				set(s, versions, d+newestFirst(u.Early)+tail+"e", version, put)
			}
		}
	}
}

func set[V any](s *state.State, list state.List[V], key state.Key, row V, put bool) {
	if put {
		list.Put(s, key, row)
	} else {
		list.Delete(s, key)
	}
}

// ID returns the version's artifact, if that is recorded.
func (version Version) ID(v *rules.View) (string, bool) {
	for _, claim := range version.Claims {
		if id, recorded := work.ByOrigin(v, VersionOrigin(claim, version.Dataset)); recorded {
			return id, true
		}
	}
	return version.Artifact, version.Artifact != ""
}
