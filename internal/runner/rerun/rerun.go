// Package rerun runs recorded steps again: the stale ones in the workspace, or any in a scratch folder
// to see whether they give the same bytes.
package rerun

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/dustin/go-humanize/english"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/runner/capture"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/internal/workspace/recipe"
	"github.com/record/record/ledger"
)

// A new output can make a step stale that was not in the plan, so the plan is made again. Steps that
// feed each other would go on for ever.
const mostRounds = 10

// Request says what to bring up to date.
type Request struct {
	Space  *workspace.Workspace
	Paths  []string // files and folders; none for all that the workspace has
	DryRun bool
	Yes    bool // run other people's commands too
	Jobs   int
	capture.Streams
	Warn func(format string, args ...any)
	// Report is told when a step starts, and how each ends. Calls do not overlap.
	Report func(Outcome)
}

// What became of a step.
const (
	WouldRun  = "would-run"
	Running   = "running"
	Ran       = "ran"
	Unneeded  = "up-to-date" // the steps before it gave the same bytes as before
	Failed    = "failed"
	Refused   = "refused"
	Blocked   = "blocked" // a step before it failed or was refused
	Same      = "same"
	Different = "different"
)

// What a check says of a released file, or of an ancestor, that no step can give.
const (
	Edited     = "edited" // by hand, after its step wrote it
	NotRebuilt = "not-rebuilt"
)

// An Outcome is a recorded step, and what became of it.
type Outcome struct {
	Step     string   `json:"step"`
	Status   string   `json:"status"`
	Command  string   `json:"command"` // as a line for a shell
	Folder   string   `json:"folder"`
	Actor    string   `json:"actor"`
	Paths    []string `json:"paths"` // of its outputs
	Because  []string `json:"because,omitempty"`
	Withheld int      `json:"env_withheld,omitzero"` // how many of its variables did not come with the command
	Code     string   `json:"code,omitzero"`         // of a refusal
	Reason   string   `json:"reason,omitzero"`
	NewStep  string   `json:"new_step,omitzero"`
	Differ   []string `json:"differ,omitempty"`     // the outputs whose bytes came out differently
	From     []string `json:"from,omitempty"`       // the inputs that were rebuilt with other bytes, and used as they came out
	Replica  string   `json:"replication,omitzero"` // the artifact that records a match
}

func outcomeOf(step steps.Step, r recipe.Recipe) Outcome {
	o := Outcome{Step: step.ID, Command: r.Line(), Folder: r.Folder, Actor: step.Actor, Withheld: r.Withheld}
	for _, output := range step.Outputs {
		if output.Path != "" {
			o.Paths = append(o.Paths, output.Path)
		}
	}
	return o
}

// warnOfWithheld is for a step that is about to run.
func (o Outcome) warnOfWithheld(warn func(format string, args ...any)) {
	if o.Withheld > 0 {
		warn("%s first ran with %s from --env, withheld when it was pulled or released, so it may give another result here", o.Step, english.Plural(o.Withheld, "variable", ""))
	}
}

// stopped gives an outcome the status that an error calls for.
func (o Outcome) stopped(err error) Outcome {
	o.Status, o.Code, o.Reason = Failed, ledger.Code(err), err.Error()
	if refusal, ok := errors.AsType[*ledger.Error](err); ok && refusal.Class == ledger.Refused {
		o.Status = Refused
	}
	return o
}

// A job is a stale step in a plan.
type job struct {
	steps.Step
	recipe  recipe.Recipe
	unknown error // why the recipe cannot be had
	outcome Outcome
	after   []*job
	done    chan struct{}
}

type rerun struct {
	Request
	ledger *op.Handle

	// turn is held alone by a step that touches other steps' files.
	turn sync.RWMutex

	mu       sync.Mutex
	outcomes []Outcome
	tried    map[string]bool           // by step
	began    map[string]int            // by action: how many steps had run once it had, if none ran beside it
	ran      int                       // steps
	inRound  map[string]bool           // the actions that have run in this round
	remade   map[steps.Held]steps.File // what took the place of each old output; zero if nothing did
}

// Run runs the stale steps in order. An error means that it could not tell what to do.
func Run(ctx context.Context, l *ledger.Ledger, req Request) ([]Outcome, error) {
	r := &rerun{Request: req, ledger: (*op.Handle)(l), tried: map[string]bool{}, began: map[string]int{}, remade: map[steps.Held]steps.File{}}
	for range mostRounds {
		plan, err := r.plan(ctx)
		if err != nil {
			return r.outcomes, err
		}
		before := r.ran
		r.carryOut(ctx, plan)
		if r.ran == before || ctx.Err() != nil {
			break
		}
	}
	if ctx.Err() != nil || r.DryRun {
		return r.outcomes, ctx.Err()
	}
	return r.outcomes, r.restoreNamed(ctx)
}

// plan lists the stale steps, each after those that it reads from.
func (r *rerun) plan(ctx context.Context) (plan []*job, err error) {
	survey := pipeline.New(r.ledger, r.Space)
	files, err := survey.Outputs(ctx, r.Paths)
	if err != nil {
		return nil, err
	}
	jobs := map[string]*job{}
	var add func(id string) error
	add = func(id string) error {
		if jobs[id] != nil {
			return nil
		}
		j := &job{done: make(chan struct{})}
		jobs[id] = j
		verdict, err := survey.Judge(ctx, id)
		for _, above := range verdict.Upstream {
			if err == nil {
				err = add(above)
				j.after = append(j.after, jobs[above])
			}
		}
		if err == nil {
			j.Step, err = steps.GetStep.Call(ctx, r.ledger, steps.StepRequest{ID: id})
		}
		j.recipe, j.unknown = survey.Recipe(ctx, id)
		j.outcome = outcomeOf(j.Step, j.recipe)
		j.outcome.Because, plan = verdict.Because, append(plan, j)
		return err
	}
	// Steps that do not depend on each other keep the order in which they first ran.
	slices.SortStableFunc(files, func(a, b pipeline.File) int {
		return cmp.Or(cmp.Compare(len(a.Version.Step), len(b.Version.Step)), cmp.Compare(a.Version.Step, b.Version.Step))
	})
	for _, f := range files {
		if f.Outdated() {
			if err := add(f.Version.Step); err != nil {
				return nil, err
			}
		}
	}
	return plan, nil
}

func (r *rerun) carryOut(ctx context.Context, plan []*job) {
	r.inRound = map[string]bool{}
	slots := make(chan struct{}, max(r.Jobs, 1))
	var group sync.WaitGroup
	for _, j := range plan {
		group.Go(func() {
			defer close(j.done)
			for _, above := range j.after {
				<-above.done
			}
			slots <- struct{}{}
			defer func() { <-slots }()
			r.settle(ctx, j)
		})
		if r.Jobs <= 1 || r.DryRun {
			<-j.done
		}
	}
	group.Wait()
}

// settle runs a step if it still has to run and may, and reports what became of it.
func (r *rerun) settle(ctx context.Context, j *job) {
	r.mu.Lock()
	// Running a step again is of use only if another has run since.
	since, hasRun := r.began[j.recipe.Key()]
	spent := r.tried[j.ID] || hasRun && since == r.ran && !r.inRound[j.recipe.Key()]
	r.tried[j.ID] = true
	r.mu.Unlock()
	if spent || ctx.Err() != nil {
		j.outcome.Status = Blocked
		return
	}
	blocked := slices.IndexFunc(j.after, func(above *job) bool {
		return !slices.Contains([]string{Ran, Unneeded, WouldRun}, above.outcome.Status)
	})
	if blocked >= 0 {
		j.outcome.Status, j.outcome.Reason = Blocked, "it reads from "+j.after[blocked].ID+", which was not run to its end"
	} else if err := r.run(ctx, j); err != nil {
		j.outcome = j.outcome.stopped(err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outcomes = append(r.outcomes, j.outcome)
	r.Report(j.outcome)
}

// restoreNamed brings back the named files that are absent though their steps did not have to run.
func (r *rerun) restoreNamed(ctx context.Context) error {
	if len(r.Paths) == 0 {
		return nil
	}
	files, err := pipeline.New(r.ledger, r.Space).Outputs(ctx, r.Paths)
	for _, f := range files {
		if f.State == pipeline.Missing && !f.Outdated() && !f.Several && err == nil {
			if err = pipeline.Restore(ctx, r.ledger, r.Space, f.Path, f.ID); err == nil {
				r.Warn("%s was missing and is up to date, so it is restored from %s", r.Space.Shown(f.Path), f.ID)
			}
		}
	}
	return err
}
