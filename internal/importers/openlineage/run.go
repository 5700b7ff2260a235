package openlineage

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

type run struct {
	id     string
	events []*event
	posted bool
}

// attempt is a run from its start to an event that ends it. A run that is retried under the same id
// has several.
type attempt struct {
	run        *run
	first, end *event
	problem    string
	reads      map[name]read
	writes     map[name]*event // the last event that lists each output
	added      bool
}

// read says when an attempt read a dataset, and which event lists it first.
type read struct {
	time  time.Time
	event *event
}

// attempts splits the run's events, which must be sorted. Events add to what earlier ones said, and
// may do so after the end. It also reports whether the run is still going.
func (r *run) attempts() (ended []*attempt, unfinished bool) {
	var current *attempt
	for _, e := range r.events {
		switch {
		case current == nil, current.end != nil && e.phase == start:
			current = &attempt{run: r, first: e, reads: map[name]read{}, writes: map[name]*event{}}
		case current.end != nil && e.phase.ends() && (e.phase == complete) != (current.end.phase == complete):
			// The run ended one way and then the other, with no new START. Both are kept.
			current = &attempt{run: r, first: current.first, reads: maps.Clone(current.reads), writes: maps.Clone(current.writes)}
		}
		current.note(e)
		if e.phase.ends() && current.end == nil {
			current.end = e
			ended = append(ended, current)
		}
	}
	return ended, current.end == nil
}

func (a *attempt) note(e *event) {
	a.problem = cmp.Or(e.problem, a.problem)
	for _, input := range e.inputs {
		if _, known := a.reads[input]; known {
			continue
		}
		// Many producers list inputs only at the end, long after they were read.
		if e.phase.ends() || a.end != nil {
			a.reads[input] = read{a.first.time, e}
		} else {
			a.reads[input] = read{e.time, e}
		}
	}
	for _, output := range e.outputs {
		a.writes[output] = e
	}
}

func (a *attempt) succeeded() bool { return a.end.phase == complete }

func (r *run) parent() string {
	for _, e := range r.events {
		if e.parent != "" && e.parent != r.id {
			return e.parent
		}
	}
	return ""
}

func sortedNames[V any](datasets map[name]V) []name {
	return slices.SortedFunc(maps.Keys(datasets), func(a, b name) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}
