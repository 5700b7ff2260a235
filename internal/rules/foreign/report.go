package foreign

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// A Name identifies a job or a dataset.
type Name struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Compare orders names by their namespaces first.
func (n Name) Compare(o Name) int {
	return cmp.Or(strings.Compare(n.Namespace, o.Namespace), strings.Compare(n.Name, o.Name))
}

// Path joins the two parts with one slash.
func (n Name) Path() string {
	if n.Namespace == "" {
		return n.Name
	}
	return strings.TrimSuffix(n.Namespace, "/") + "/" + strings.TrimPrefix(n.Name, "/")
}

// The phases of a report: OpenLineage's event types, and one for an event with no run.
const (
	Start    = "START"
	Running  = "RUNNING"
	Other    = "OTHER"
	Abort    = "ABORT"
	Fail     = "FAIL"
	Complete = "COMPLETE"
	Declared = "DECLARED"
)

// Phases is the order of a run's reports that have the same time.
var Phases = []string{Start, Running, Other, Abort, Fail, Complete, Declared}

// The modes of a job, where it says.
const (
	Batch     = "batch"
	Streaming = "streaming"
)

// TimeLayout spells a report's time, in UTC, so that times sort as text.
const TimeLayout = "2006-01-02T15:04:05.000000000Z"

// Spell drops the idle zeros of a report's time.
func Spell(reported string) string {
	t, err := time.Parse(TimeLayout, reported)
	if err != nil {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}

// A Report is what one event says of a run. Whatever else the event holds stays in its object.
type Report struct {
	Phase   string `json:"phase"`
	Time    string `json:"time"`
	Mode    string `json:"mode,omitzero"`
	Inputs  []Name `json:"inputs,omitempty"`
	Outputs []Name `json:"outputs,omitempty"`
	Columns bool   `json:"columns,omitzero"` // the event has column lineage

	Event    artifact.Content `json:"event,omitzero"`    // its bytes, if they are of use
	Unstored bool             `json:"unstored,omitzero"` // those had been redacted
}

// Ends reports whether the report closes an attempt.
func (r Report) Ends() bool { return r.Phase == Complete || r.Phase == Fail || r.Phase == Abort }

// HasEvent reports whether the event's digests are known.
func (r Report) HasEvent() bool { return r.Event != artifact.Content{} }

// RunReported adds to what is known of a run. The reports of one run may come in any order.
type RunReported struct {
	Need    string   `json:"need"`
	Parent  string   `json:"parent,omitzero"` // the id of its parent run
	Reports []Report `json:"reports,omitempty"`
}

// EventType implements rules.Body.
func (RunReported) EventType() string { return "run.reported" }

// Objects implements custody.Holder.
func (b RunReported) Objects() (objects []artifact.Content) {
	for _, r := range b.Reports {
		if r.HasEvent() && !r.Unstored {
			objects = append(objects, r.Event)
		}
	}
	return objects
}

// Admit implements rules.Body.
func (b RunReported) Admit(c *rules.Context) error {
	if n, err := work.GetNeed(&c.View, b.Need); err != nil || !n.RunsElsewhere() {
		return rules.Invalid("%.40q is not the need of an imported job", b.Need)
	}
	for _, r := range b.Reports {
		if err := r.Check(); err != nil {
			return err
		}
	}
	return nil
}

// Check refuses a malformed report.
func (r Report) Check() error {
	if _, err := time.Parse(TimeLayout, r.Time); err != nil || len(r.Time) != len(TimeLayout) || r.Time[len("2006-01-02T15:04:05")] != '.' {
		return rules.Invalid("a report's time must be spelled like %s, not %.40q", TimeLayout, r.Time)
	}
	if !slices.Contains(Phases, r.Phase) || r.Mode != "" && r.Mode != Batch && r.Mode != Streaming {
		return rules.Invalid("there is no phase %.40q with the mode %.40q", r.Phase, r.Mode)
	}
	return cmp.Or(checkNames(r.Inputs...), checkNames(r.Outputs...))
}

func checkNames(datasets ...Name) error {
	if slices.ContainsFunc(datasets, func(n Name) bool { return rules.Blank(n.Name) }) {
		return rules.Invalid("a dataset must have a name")
	}
	return nil
}

// DatasetAliased says that two names are one dataset.
type DatasetAliased struct {
	Dataset Name `json:"dataset"` // the name that people know it by, such as a table's
	Alias   Name `json:"alias"`   // another, such as that of the table's folder
}

// EventType implements rules.Body.
func (DatasetAliased) EventType() string { return "dataset.aliased" }

// Admit implements rules.Body.
func (b DatasetAliased) Admit(*rules.Context) error {
	if b.Dataset == b.Alias {
		return rules.Invalid("an alias must be another name")
	}
	return checkNames(b.Dataset, b.Alias)
}
