// Package openlineage reads OpenLineage run events (specification 2-0-2, and the 1.x ones that have
// the same fields), in any order.
package openlineage

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"github.com/record/record/internal/importers/plan"
	"github.com/record/record/internal/importers/source"
)

// name identifies a job or a dataset.
type name struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

type eventRow struct {
	Type     string `json:"eventType"`
	Time     string `json:"eventTime"`
	Producer string `json:"producer"`
	Run      *struct {
		ID     string `json:"runId"`
		Facets struct {
			Parent    parentFacet `json:"parent"`
			ParentRun parentFacet `json:"parentRun"` // its name in early Airflow integrations
			Error     struct {
				Message string `json:"message"`
			} `json:"errorMessage"`
		} `json:"facets"`
	} `json:"run"`
	Job     *name  `json:"job"`
	Dataset *name  `json:"dataset"`
	Inputs  []name `json:"inputs"`
	Outputs []name `json:"outputs"`
}

type parentFacet struct {
	Run struct {
		ID string `json:"runId"`
	} `json:"run"`
}

// phase orders the events of a run that have the same time.
type phase int

const (
	start phase = iota
	running
	other
	abort
	fail
	complete
)

var phaseNames = [...]string{"START", "RUNNING", "OTHER", "ABORT", "FAIL", "COMPLETE"}

func (p phase) ends() bool     { return p >= abort }
func (p phase) String() string { return phaseNames[p] }

type event struct {
	at              source.Place
	phase           phase
	time            time.Time
	stamp, producer string
	job             name
	parent, problem string
	inputs, outputs []name
	sum             [sha256.Size]byte // orders events that nothing else does
	bytes           plan.Blob
}

func (e *event) compare(o *event) int {
	return cmp.Or(e.time.Compare(o.time), cmp.Compare(e.phase, o.phase), slices.Compare(e.sum[:], o.sum[:]))
}

// reader gathers events by run.
type reader struct {
	plan        *plan.Plan
	runs        map[string]*run
	static      int // events about a job or dataset, with no run
	firstStatic source.Place
}

// Read adds the events in files to p.
func Read(p *plan.Plan, files []string) error {
	r := &reader{plan: p, runs: map[string]*run{}}
	for _, file := range files {
		if err := source.Values(file, r.readEvent); err != nil {
			return err
		}
	}
	if r.static > 0 {
		p.Warn(r.firstStatic, "events that describe a job or dataset with no run are not imported (%d in all)", r.static)
	}
	newPlanner(p, r.runs).addAll()
	return nil
}

func (r *reader) readEvent(at source.Place, data []byte) error {
	var row eventRow
	if err := at.Decode(data, &row); err != nil {
		return err
	}
	if row.Time == "" {
		return at.Errorf(`not an OpenLineage event: "eventTime" is missing`)
	}
	if row.Run == nil && row.Type == "" && (row.Job != nil || row.Dataset != nil) {
		if r.static++; r.static == 1 {
			r.firstStatic = at
		}
		return nil
	}
	e, err := row.event(at)
	if err != nil {
		return err
	}
	e.sum = sha256.Sum256(data)
	if e.phase.ends() || len(e.inputs)+len(e.outputs) > 0 {
		if e.bytes, err = r.plan.Keep(data); err != nil {
			return err
		}
	}
	id := runID(row.Run.ID)
	if r.runs[id] == nil {
		r.runs[id] = &run{id: id}
	}
	r.runs[id].events = append(r.runs[id].events, e)
	return nil
}

func (row eventRow) event(at source.Place) (*event, error) {
	if row.Run == nil || row.Job == nil {
		return nil, at.Errorf(`a run event must have both "run" and "job"`)
	}
	if err := at.Require("run/runId", row.Run.ID, "job/name", row.Job.Name); err != nil {
		return nil, err
	}
	for _, dataset := range slices.Concat(row.Inputs, row.Outputs) {
		if strings.TrimSpace(dataset.Name) == "" {
			return nil, at.Errorf(`an input or output has no "name"`)
		}
	}
	index := slices.Index(phaseNames[:], cmp.Or(strings.ToUpper(strings.TrimSpace(row.Type)), "OTHER"))
	if index < 0 {
		return nil, at.Errorf(`"eventType" is %.40q, and must be one of %s`, row.Type, strings.Join(phaseNames[:], ", "))
	}
	when, err := at.Time("eventTime", row.Time)
	facets := row.Run.Facets
	return &event{
		at: at, phase: phase(index), time: when, stamp: row.Time, producer: row.Producer, job: *row.Job,
		parent:  runID(cmp.Or(facets.Parent.Run.ID, facets.ParentRun.Run.ID)),
		problem: strings.TrimSpace(facets.Error.Message), inputs: row.Inputs, outputs: row.Outputs,
	}, err
}

// runID spells a UUID one way.
func runID(id string) string { return strings.ToLower(strings.TrimSpace(id)) }
