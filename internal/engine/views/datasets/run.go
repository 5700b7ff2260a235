package datasets

import (
	"cmp"
	"slices"
	"strings"

	"github.com/record/record/internal/rules/foreign"
)

// A Run is all that was reported of one run of a job. What follows from it depends on the set of
// reports alone, and not on the order in which they came.
type Run struct {
	Need    string
	Origin  string // of the need
	ID      string
	Job     foreign.Name
	Parent  string           // the id of its parent run
	Reports []foreign.Report // in order
}

func compareContent(a, b foreign.Report) int {
	flag := func(r foreign.Report) int {
		if r.Columns {
			return 1
		}
		return 0
	}
	return cmp.Or(strings.Compare(a.Mode, b.Mode), flag(a)-flag(b),
		slices.CompareFunc(a.Inputs, b.Inputs, foreign.Name.Compare), slices.CompareFunc(a.Outputs, b.Outputs, foreign.Name.Compare))
}

// CompareReports orders reports. It gives zero for two that say the same.
func CompareReports(a, b foreign.Report) int {
	if a.Time != b.Time || a.Phase != b.Phase {
		return cmp.Or(strings.Compare(a.Time, b.Time), slices.Index(foreign.Phases, a.Phase)-slices.Index(foreign.Phases, b.Phase))
	}
	return compareContent(a, b)
}

// With returns the run with more reports, which must be new to it.
func (r Run) With(reports []foreign.Report) Run {
	r.Reports = slices.Concat(r.Reports, reports)
	slices.SortFunc(r.Reports, CompareReports)
	return r
}

// News returns the positions of those of some reports that add to the run. One that only repeats an
// earlier report of its attempt does not, so a job that runs for years has few.
func (r Run) News(reports []foreign.Report) (positions []int) {
	order := make([]int, len(reports))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return CompareReports(reports[a], reports[b]) })
	var merged []foreign.Report
	known := r.Reports
	for _, i := range order {
		for len(known) > 0 && CompareReports(known[0], reports[i]) <= 0 {
			merged, known = append(merged, known[0]), known[1:]
		}
		if !repeats(merged, reports[i]) {
			merged, positions = append(merged, reports[i]), append(positions, i)
		}
	}
	return positions
}

// lookBack bounds the search for an earlier report that says the same.
const lookBack = 64

func repeats(earlier []foreign.Report, r foreign.Report) bool {
	if len(earlier) > 0 && CompareReports(earlier[len(earlier)-1], r) == 0 {
		return true
	}
	if r.Phase == foreign.Start || r.Ends() {
		return false
	}
	for _, e := range slices.Backward(earlier[max(0, len(earlier)-lookBack):]) {
		if e.Phase == foreign.Start || e.Ends() {
			return false
		}
		if e.Phase == r.Phase && compareContent(e, r) == 0 {
			return true
		}
	}
	return false
}

// A Step is something that a run did, and that the ledger records under a claim: an attempt that
// ended, what a streaming job has written so far, or a declaration.
type Step struct {
	Phase string // Complete, Fail, Abort, Running or Declared
	// Anchors are the reports that close it. The claim's origin is made from whichever came first.
	Anchors       []int
	Start, End    string
	Reads, Writes []Use // sorted by name; a step that failed has no writes
	// Until is set on a step that reads as it goes, to the end of its attempt or to Forever.
	Until string
}

// Forever sorts after every time.
const Forever = "~"

// A Use is a step's reading or writing of a dataset.
type Use struct {
	Dataset foreign.Name
	Time    string
	Early   string // of a write: since when the job had been running with this output
	Report  int    // the last that lists it
	Columns int    // of a write: the last that lists it and has column lineage, or -1
}

// Failed reports whether the step is an attempt that made nothing.
func (s Step) Failed() bool { return s.Phase == foreign.Fail || s.Phase == foreign.Abort }

// Wrote returns the step's write of a dataset.
func (s Step) Wrote(dataset foreign.Name) (Use, bool) {
	i, found := slices.BinarySearchFunc(s.Writes, dataset, func(u Use, n foreign.Name) int { return u.Dataset.Compare(n) })
	if !found {
		return Use{}, false
	}
	return s.Writes[i], true
}

// An attempt is a run from its start to a report that ends it. A run that is retried has several.
type attempt struct {
	start         string
	ends, running []int
	reads, writes []Use // a use for each mention
}

// Steps says what the run did, in order.
func (r Run) Steps() (steps []Step) {
	mode := ""
	for _, report := range r.Reports {
		mode = max(mode, report.Mode) // streaming wins
	}
	for _, a := range r.attempts() {
		reads, writes := merged(a.reads), merged(a.writes)
		for i := range writes {
			listed := writes[i].Time
			if at := slices.IndexFunc(a.running, func(at int) bool { return r.Reports[at].Time >= listed }); at >= 0 && mode != foreign.Batch {
				writes[i].Early = r.Reports[a.running[at]].Time
			}
		}
		// A job that does not say what it is counts as streaming for as long as it has not ended.
		if mode == foreign.Streaming || len(a.ends) == 0 {
			if live := r.liveStep(a, reads, writes); len(live.Writes) > 0 {
				steps = append(steps, live)
			}
		}
		if len(a.ends) == 0 {
			continue
		}
		end := r.Reports[a.ends[0]]
		step := Step{Phase: end.Phase, Anchors: a.ends, Start: a.start, End: end.Time, Reads: reads}
		if mode == foreign.Streaming && len(a.running) > 0 {
			for i := range reads {
				reads[i].Time = end.Time
			}
		}
		for i := range writes {
			if writes[i].Time = end.Time; mode == foreign.Streaming {
				writes[i].Early = ""
			}
		}
		if !step.Failed() {
			step.Writes = writes
		}
		steps = append(steps, step)
	}
	return steps
}

func (r Run) liveStep(a *attempt, reads, writes []Use) Step {
	if len(a.running) == 0 {
		return Step{}
	}
	step := Step{Phase: foreign.Running, Anchors: a.running[:1], Start: a.start, End: r.Reports[a.running[0]].Time, Until: Forever}
	if len(a.ends) > 0 {
		step.Until = r.Reports[a.ends[0]].Time
	}
	for _, u := range writes {
		if u.Early != "" {
			u.Time, u.Early = u.Early, ""
			step.Writes = append(step.Writes, u)
		}
	}
	for _, u := range reads {
		u.Time = max(u.Time, step.End)
		step.Reads = append(step.Reads, u)
	}
	return step
}

// attempts splits the reports. They add to what earlier ones said, and may do so after the end.
func (r Run) attempts() (all []*attempt) {
	var a *attempt
	for i, report := range r.Reports {
		ends := report.Ends() || report.Phase == foreign.Declared
		switch ended := a != nil && len(a.ends) > 0; {
		case a == nil, ended && report.Phase == foreign.Start:
			a = &attempt{start: report.Time}
			all = append(all, a)
		case ended && ends && (report.Phase == foreign.Complete) != (r.Reports[a.ends[0]].Phase == foreign.Complete):
			// The run ended one way and then the other, with no new START. Both are kept.
			a = &attempt{start: a.start, reads: merged(a.reads), writes: merged(a.writes)}
			all = append(all, a)
		}
		// Many producers list inputs only at the end, long after they were read.
		read := report.Time
		if ends || len(a.ends) > 0 {
			read = a.start
		}
		for _, input := range report.Inputs {
			a.reads = append(a.reads, Use{Dataset: input, Time: read, Report: i, Columns: -1})
		}
		columns := -1
		if report.Columns {
			columns = i
		}
		for _, output := range report.Outputs {
			a.writes = append(a.writes, Use{Dataset: output, Time: report.Time, Report: i, Columns: columns})
		}
		if ends {
			a.ends = append(a.ends, i)
		} else if report.Phase == foreign.Running && len(a.ends) == 0 {
			a.running = append(a.running, i)
		}
	}
	return all
}

// merged makes one use of all that name a dataset. It has the time of the first.
func merged(mentions []Use) (uses []Use) {
	slices.SortStableFunc(mentions, func(a, b Use) int { return a.Dataset.Compare(b.Dataset) })
	for _, u := range mentions {
		if n := len(uses) - 1; n >= 0 && uses[n].Dataset == u.Dataset {
			uses[n].Report, uses[n].Columns = u.Report, max(uses[n].Columns, u.Columns)
		} else {
			uses = append(uses, u)
		}
	}
	return uses
}

// Useful says for each report whether its event's bytes are worth keeping: it closes an attempt, or
// is the last word on a dataset.
func (r Run) Useful() []bool {
	useful := make([]bool, len(r.Reports))
	for _, a := range r.attempts() {
		for _, at := range a.ends {
			useful[at] = true
		}
		for _, u := range slices.Concat(merged(a.reads), merged(a.writes)) {
			if useful[u.Report] = true; u.Columns >= 0 {
				useful[u.Columns] = true
			}
		}
	}
	return useful
}

// EventOf returns a report or, if its event was not kept, the nearest one whose event was.
func (r Run) EventOf(at int) (foreign.Report, bool) {
	if i := slices.IndexFunc(r.Reports[at:], foreign.Report.HasEvent); i >= 0 {
		return r.Reports[at+i], true
	}
	for _, report := range slices.Backward(r.Reports[:at]) {
		if report.HasEvent() {
			return report, true
		}
	}
	return foreign.Report{}, false
}
