package openlineage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/record/record/internal/engine/views/datasets"
	"github.com/record/record/internal/importers/plan"
	"github.com/record/record/internal/importers/source"
	"github.com/record/record/internal/ops/imports"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules/foreign"
)

// The most datasets of one run. Within them, its step fits into one change.
const (
	mostInputs  = 50_000
	mostOutputs = 10_000
	mostBytes   = 16 << 20 // of their names
)

// A Batch is some events, gathered by run. Their bytes wait in a plan's spool.
type Batch struct {
	plan    *plan.Plan
	runs    []*run
	byKey   map[runKey]*run
	aliases []foreign.DatasetAliased
	aliased map[foreign.DatasetAliased]bool
	names   publicNames
}

// Jobs that share a run id are different runs.
type runKey struct {
	id  string
	job foreign.Name
}

type run struct {
	imports.JobRun // without reports
	events         []kept
	last           source.Place
	end            string // the time of its first step
}

// kept is an event, or a part of a large one.
type kept struct {
	foreign.Report
	bytes  plan.Blob
	useful bool
}

// NewBatch returns a batch that keeps bytes and warnings in p.
func NewBatch(p *plan.Plan) *Batch {
	return &Batch{plan: p, byKey: map[runKey]*run{}, aliased: map[foreign.DatasetAliased]bool{}, names: publicNames{}}
}

// Len returns the number of runs.
func (b *Batch) Len() int { return len(b.runs) }

// Add reads one event. It is a [source.Visit].
func (b *Batch) Add(at source.Place, data []byte) error {
	e, err := parseEvent(at, data, b.names)
	if err != nil {
		return err
	}
	for _, alias := range e.aliases {
		if !b.aliased[alias] {
			b.aliased[alias], b.aliases = true, append(b.aliases, alias)
		}
	}
	r := b.byKey[runKey{e.run, e.job}]
	if r == nil {
		const usual = 2 // a start and an end
		r = &run{JobRun: imports.JobRun{ID: e.run, Job: e.job, Declared: e.Phase == foreign.Declared}, events: make([]kept, 0, usual)}
		b.byKey[runKey{e.run, e.job}], b.runs = r, append(b.runs, r)
	}
	r.Parent, r.Producer, r.last = cmp.Or(r.Parent, e.parent), cmp.Or(r.Producer, e.producer), at
	var bytes plan.Blob
	if e.Ends() || r.Declared || len(e.Inputs)+len(e.Outputs) > 0 {
		if bytes, err = b.plan.Keep(data); err != nil {
			return err
		}
	}
	for _, part := range split(e.Report) {
		r.events = append(r.events, kept{Report: part, bytes: bytes})
	}
	return nil
}

// split parts a report that is too large for a line of the chain. Reports add up, so that changes nothing.
func split(whole foreign.Report) (parts []foreign.Report) {
	for {
		part, room := whole, imports.ReportBytes
		take := func(names *[]foreign.Name) []foreign.Name {
			n := 0
			for ; n < len(*names) && room > 0; n++ {
				room -= imports.SizeOfName((*names)[n])
			}
			taken := (*names)[:n:n]
			*names = (*names)[n:]
			return taken
		}
		part.Inputs, part.Outputs = take(&whole.Inputs), take(&whole.Outputs)
		if parts = append(parts, part); len(whole.Inputs)+len(whole.Outputs) == 0 {
			return parts
		}
	}
}

// Finish checks the runs as wholes, and puts them in the order in which they ended.
func (b *Batch) Finish() error {
	for _, r := range b.runs {
		if err := r.finish(b.plan); err != nil {
			return err
		}
	}
	slices.SortStableFunc(b.runs, func(x, y *run) int {
		return cmp.Or(strings.Compare(x.end, y.end), strings.Compare(x.ID, y.ID), x.Job.Compare(y.Job))
	})
	return nil
}

func (r *run) finish(p *plan.Plan) error {
	reports := make([]foreign.Report, len(r.events))
	for i, e := range r.events {
		reports[i] = e.Report
	}
	var whole datasets.Run
	news := whole.News(reports)
	events := make([]kept, len(news))
	whole.Reports = make([]foreign.Report, len(news))
	for to, from := range news {
		whole.Reports[to], events[to] = reports[from], r.events[from]
	}
	for i, useful := range whole.Useful() {
		events[i].useful = useful
	}
	r.events, r.Time, r.end = events, events[0].Time, datasets.Forever
	steps := whole.Steps()
	for _, step := range steps {
		size := 0
		for _, use := range slices.Concat(step.Reads, step.Writes) {
			size += imports.SizeOfName(use.Dataset)
		}
		switch r.end = min(r.end, step.End); {
		case len(step.Reads) > mostInputs:
			return r.last.Errorf("%d inputs are over the limit of %d for one run", len(step.Reads), mostInputs)
		case len(step.Writes) > mostOutputs:
			return r.last.Errorf("%d outputs are over the limit of %d for one run", len(step.Writes), mostOutputs)
		case size > mostBytes:
			return r.last.Errorf("the names of its datasets are over the limit of %d MiB for one run", mostBytes>>20)
		}
	}
	if len(steps) == 0 || events[len(events)-1].Phase == foreign.Start {
		p.Warn(r.last, "run %s of %s has not ended; import the rest of its events once it has", r.ID, r.Job.Name)
	}
	return nil
}

// queue lists the runs. One that is a parent also comes before its first child, with no events.
func (b *Batch) queue() (queue []*run) {
	byID, announced := map[string]*run{}, map[string]bool{}
	for _, r := range slices.Backward(b.runs) {
		byID[r.ID] = r
	}
	for _, r := range b.runs {
		announced[r.ID] = true
		var parents []*run
		for parent := byID[r.Parent]; parent != nil && !announced[parent.ID]; parent = byID[parent.Parent] {
			announced[parent.ID], parents = true, append(parents, &run{JobRun: parent.JobRun})
		}
		slices.Reverse(parents)
		queue = append(append(queue, parents...), r)
	}
	return queue
}

// Send adds what is new in a finished batch to a ledger, in as many changes as it takes. It tells of each.
func (b *Batch) Send(ctx context.Context, l *op.Handle, sent func(added imports.Imported, done, total int)) error {
	const aliasesPerChange = 2000
	queue := b.queue()
	for aliases := range slices.Chunk(b.aliases, aliasesPerChange) {
		added, err := imports.ImportRuns.Call(ctx, l, imports.RunsRequest{Aliases: aliases})
		if err != nil {
			return err
		}
		sent(added, 0, len(queue))
	}
	for done := 0; done < len(queue); {
		some := oneChange(queue[done:])
		done += len(some)
		req, err := b.withNews(ctx, l, some)
		if err != nil {
			return err
		}
		added, err := imports.ImportRuns.Call(ctx, l, req)
		if err != nil {
			return err
		}
		sent(added, done, len(queue))
	}
	return nil
}

// withNews leaves out the runs that the ledger knows all about, so that their events are not stored again.
func (b *Batch) withNews(ctx context.Context, l *op.Handle, runs []*run) (imports.RunsRequest, error) {
	req := b.request(runs)
	positions, err := imports.RunsNotImported.Call(ctx, l, imports.RunsQuery{Runs: req.Runs})
	if len(positions) == len(runs) {
		return req, err
	}
	news := make([]*run, len(positions))
	for i, at := range positions {
		news[i] = runs[at]
	}
	return b.request(news), err
}

// oneChange takes as many of the first runs as make one change, and at least one.
func oneChange(queue []*run) []*run {
	const perRun = 2 << 10
	events, files := 0, int64(0)
	for i, r := range queue {
		events += perRun
		for _, e := range r.events {
			if events += imports.SizeOfReport(e.Report); e.useful {
				files += e.bytes.Size()
			}
		}
		if i > 0 && (events > plan.ChangeEventBytes || files > plan.ChangeFileBytes) {
			return queue[:i]
		}
	}
	return queue
}

func (b *Batch) request(runs []*run) (req imports.RunsRequest) {
	positions := make(map[plan.Blob]*int, len(runs)) // the parts of an event share its bytes
	req.Runs, req.Files = make([]imports.JobRun, 0, len(runs)), make([]op.File, 0, len(runs))
	for _, r := range runs {
		given := r.JobRun
		given.Reports = make([]imports.RunReport, 0, len(r.events))
		for _, e := range r.events {
			report := imports.RunReport{Report: e.Report}
			if e.useful {
				if positions[e.bytes] == nil {
					positions[e.bytes] = new(len(req.Files))
					req.Files = append(req.Files, op.File{Reader: b.plan.Open(e.bytes)})
				}
				report.File = positions[e.bytes]
			}
			given.Reports = append(given.Reports, report)
		}
		req.Runs = append(req.Runs, given)
	}
	return req
}
