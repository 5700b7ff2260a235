package imports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/record/record/internal/engine/views/datasets"
	"github.com/record/record/internal/engine/views/sourceids"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/work"
)

// RunsRequest brings in what OpenLineage events report. The events of a run may be spread over any
// number of requests, in any order, and may repeat.
type RunsRequest struct {
	Aliases []foreign.DatasetAliased `json:"aliases,omitempty"`
	Runs    []JobRun                 `json:"runs,omitempty"`
	Files   []op.File                `json:"files,omitempty"` // the events' bytes
}

func (req RunsRequest) Uploads() []op.File { return req.Files }

// A JobRun is some of what is known of one run of a job.
type JobRun struct {
	ID       string       `json:"id"`
	Job      foreign.Name `json:"job"`
	Producer string       `json:"producer,omitzero"`
	Parent   string       `json:"parent,omitzero"`   // the id of its parent run
	Time     string       `json:"time,omitzero"`     // of its first event
	Declared bool         `json:"declared,omitzero"` // it stands for an event with no run
	Reports  []RunReport  `json:"reports,omitempty"`
}

// A RunReport is what one event says.
type RunReport struct {
	foreign.Report
	File *int `json:"file,omitzero"` // a position in the request's Files, if the event is to be kept
}

// ReportBytes is about the most that a report may have as JSON. Send a larger one in parts.
const ReportBytes = 256 << 10

var ImportRuns = op.Def[RunsRequest, Imported]{
	Name: "import.runs", Summary: "Record what OpenLineage events report of runs and datasets.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req RunsRequest) error {
		r := newRecorder(w)
		for _, alias := range req.Aliases {
			if err := r.alias(alias); err != nil {
				return err
			}
		}
		for _, run := range req.Runs {
			if err := r.report(run); err != nil {
				return err
			}
		}
		return r.settle()
	},
	Reply: func(v *rules.View, _ RunsRequest, events []rules.Event) (Imported, error) {
		return countImported(v, events), nil
	},
}

// RunsQuery asks which runs have something new.
type RunsQuery struct {
	Runs []JobRun `json:"runs,omitempty"`
}

var RunsNotImported = op.Def[RunsQuery, []int]{
	Name: "import.runs.check", Summary: "List the runs of an import that would add something.", Access: op.ReadAccess,
	Read: func(r op.Reading, query RunsQuery) ([]int, error) {
		positions := []int{}
		for i, run := range query.Runs {
			need, _ := run.find(r.View)
			if need == "" || run.addsTo(datasets.RunOf(r.View, need)) {
				positions = append(positions, i)
			}
		}
		return positions, nil
	},
}

// find returns the run's need, or else the origin that it is to have.
func (run JobRun) find(v *rules.View) (need, origin string) {
	origin = datasets.RunOrigin(run.ID)
	need, taken := work.ByOrigin(v, origin)
	if taken && datasets.RunOf(v, need).Job != run.Job {
		origin = datasets.SharedRunOrigin(run.ID, run.Job)
		need, _ = work.ByOrigin(v, origin)
	}
	return need, origin
}

func (run JobRun) reports() []foreign.Report {
	reports := make([]foreign.Report, len(run.Reports))
	for i, r := range run.Reports {
		reports[i] = r.Report
	}
	return reports
}

func (run JobRun) addsTo(known datasets.Run) bool {
	return len(known.News(run.reports())) > 0 || len(run.Reports) > 0 && run.Parent != "" && known.Parent == ""
}

func (r *recorder) alias(b foreign.DatasetAliased) error {
	if datasets.Aliased(r.view, b) {
		return nil
	}
	if one, other := datasets.Of(r.view, b.Dataset), datasets.Of(r.view, b.Alias); one != other && one.Used(r.view) && other.Used(r.view) {
		r.queue = slices.Concat(r.queue, one.Users(r.view), other.Users(r.view))
	}
	return r.Emit(b)
}

// report records what is new of a run, and queues all the runs that this bears on.
func (r *recorder) report(run JobRun) error {
	need, err := r.needOf(run)
	if err != nil {
		return err
	}
	old := datasets.RunOf(r.view, need)
	news := old.News(run.reports())
	if len(news) == 0 && !run.addsTo(old) {
		return nil
	}
	event := foreign.RunReported{Need: need}
	if old.Parent == "" {
		event.Parent = run.Parent
	}
	for _, i := range news {
		report, err := r.keep(run.Reports[i])
		if err != nil {
			return err
		}
		event.Reports = append(event.Reports, report)
	}
	if err := r.emitInParts(event); err != nil {
		return err
	}
	r.queue, r.before = append(r.queue, need), append(r.before, old)
	if event.Parent == "" {
		return nil
	}
	parent, _ := work.ByOrigin(r.view, datasets.RunOrigin(event.Parent))
	return linkLate(r.Writing, need, parent)
}

// keep stores a report's event, if it has one and that was not redacted.
func (r *recorder) keep(given RunReport) (foreign.Report, error) {
	report := foreign.Report{Phase: given.Phase, Time: given.Time, Mode: given.Mode, Inputs: given.Inputs, Outputs: given.Outputs, Columns: given.Columns}
	if given.File == nil {
		return report, nil
	}
	if *given.File < 0 || *given.File >= len(r.Staged) {
		return report, rules.Invalid("a report names file %d, and the request has %d", *given.File, len(r.Staged))
	}
	object := r.Staged[*given.File]
	report.Event = object.Content()
	if _, report.Unstored = custody.RedactionOf(r.view, report.Event.Digest); !report.Unstored {
		r.Store(object)
	}
	return report, nil
}

// emitInParts keeps each event within the limit of a line.
func (r *recorder) emitInParts(event foreign.RunReported) error {
	size, start := 0, 0
	for i, report := range event.Reports {
		more := SizeOfReport(report)
		if size += more; size > 2*ReportBytes && i > start {
			if err := r.Emit(foreign.RunReported{Need: event.Need, Reports: event.Reports[start:i]}); err != nil {
				return err
			}
			size, start = more, i
		}
	}
	event.Reports = event.Reports[start:]
	return r.Emit(event)
}

// SizeOfReport estimates the size of a report as JSON.
func SizeOfReport(report foreign.Report) int {
	size := 300
	for _, names := range [][]foreign.Name{report.Inputs, report.Outputs} {
		for _, name := range names {
			size += SizeOfName(name)
		}
	}
	return size
}

// SizeOfName is the size of a name as JSON.
func SizeOfName(n foreign.Name) int {
	if escaped := func(c rune) bool { return c < ' ' || c == '"' || c == '\\' }; strings.ContainsFunc(n.Name, escaped) || strings.ContainsFunc(n.Namespace, escaped) {
		encoded, _ := json.Marshal(n) // text that cannot be encoded is refused when it is recorded
		return len(encoded) + 1
	}
	return len(`{"namespace":"","name":""},`) + len(n.Namespace) + len(n.Name)
}

// needOf returns the run's need, which it posts if it has to.
func (r *recorder) needOf(run JobRun) (string, error) {
	need, origin := run.find(r.view)
	if need != "" {
		return need, nil
	}
	if rules.Blank(run.ID) {
		return "", rules.Invalid("a run must have an id")
	}
	posted := ImportNeed{
		Origin: origin, Kind: "job", Subject: run.Job.Name,
		Attempts: 1, // a run that failed is history, and no work for anyone to claim
		Attrs: attributes(work.AttrSourceID, run.ID, attrAgent, cmp.Or(run.Job.Namespace, run.Producer), attrTime, foreign.Spell(run.Time),
			attrProducer, run.Producer, datasets.AttrNamespace, run.Job.Namespace),
	}
	if run.Declared {
		posted.Attrs[datasets.AttrDeclared] = "true"
	}
	if run.Parent != "" {
		posted.Parent = ImportRef{Origin: datasets.RunOrigin(run.Parent), Name: run.Parent}
	}
	need = r.NextID('n')
	if err := r.Emit(posted.event(r.view)); err != nil {
		return "", err
	}
	for _, child := range sourceids.Awaiting(r.view, work.OpenLineage, run.ID) {
		if err := linkLate(r.Writing, child, need); err != nil {
			return "", err
		}
	}
	return need, nil
}

// attributes makes those of something from OpenLineage out of names and values in turn.
func attributes(pairs ...string) map[string]string {
	attrs := map[string]string{work.AttrSource: work.OpenLineage}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			attrs[pair[0]] = pair[1]
		}
	}
	return attrs
}
