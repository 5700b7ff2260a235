// Package pipeline compares a workspace with a ledger. It says which version of each path is current,
// and which steps are stale. docs/reference/files.md has the rules.
package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/internal/workspace/recipe"
)

// Batch is how many files one request asks about.
const Batch = 10_000

// A Survey looks at each file and each step once, so it describes one moment. It is for one goroutine.
type Survey struct {
	ledger *op.Handle
	Space  *workspace.Workspace

	// The first failure is kept, and the walk runs out on empty answers. Every exported method returns it.
	err error

	sights   map[string]workspace.Sight
	matches  map[steps.Held]steps.Match
	steps    map[string]*run
	expanded map[workspace.Pattern]workspace.Found
}

// run is a step with what has been worked out about it.
type run struct {
	steps.Step
	recipe     recipe.Recipe // zero if it cannot be had
	unreadable error
	key        string
	read       map[string]int // the place of each path among the inputs

	judging bool
	verdict *Verdict
}

// New begins a survey.
func New(l *op.Handle, space *workspace.Workspace) *Survey {
	return &Survey{
		ledger: l, Space: space,
		sights: map[string]workspace.Sight{}, matches: map[steps.Held]steps.Match{}, steps: map[string]*run{},
		expanded: map[workspace.Pattern]workspace.Found{},
	}
}

func (s *Survey) fail(err error) { s.err = cmp.Or(s.err, err) }

// see looks at files that have not been looked at yet, all at once.
func (s *Survey) see(ctx context.Context, places []string) {
	places = slices.DeleteFunc(slices.Clone(places), func(place string) bool { _, seen := s.sights[place]; return seen })
	if len(places) == 0 || s.err != nil {
		return
	}
	sights, err := s.Space.LookAll(ctx, places)
	s.fail(err)
	if len(s.sights) == 0 {
		s.sights = make(map[string]workspace.Sight, len(sights))
	}
	for _, sight := range sights {
		s.sights[sight.Place] = sight
	}
}

func (s *Survey) sight(ctx context.Context, place string) workspace.Sight {
	if sight, seen := s.sights[place]; seen {
		return sight
	}
	s.see(ctx, []string{place})
	return s.sights[place]
}

// Look returns what some places hold.
func (s *Survey) Look(ctx context.Context, places []string) ([]workspace.Sight, error) {
	s.see(ctx, places)
	sights := make([]workspace.Sight, len(places))
	for i, place := range places {
		sights[i] = s.sights[place]
	}
	return sights, s.err
}

// ask fetches the matches that have not been fetched yet, in few requests.
func (s *Survey) ask(ctx context.Context, all []steps.Held) {
	all = slices.DeleteFunc(slices.Clone(all), func(held steps.Held) bool { _, asked := s.matches[held]; return asked })
	for batch := range slices.Chunk(all, Batch) {
		if s.err != nil {
			return
		}
		matches, err := steps.MatchPaths.Call(ctx, s.ledger, steps.MatchRequest{Held: batch})
		s.fail(err)
		for i, m := range matches[:min(len(matches), len(batch))] {
			s.matches[batch[i]] = m
		}
	}
}

func (s *Survey) match(ctx context.Context, held steps.Held) steps.Match {
	s.ask(ctx, []steps.Held{held})
	return s.matches[held]
}

func heldIn(sight workspace.Sight) steps.Held {
	return steps.Held{Path: sight.Place, Digest: sight.Content.Digest}
}

// askAbout looks at some paths, and fetches the versions that they hold.
func (s *Survey) askAbout(ctx context.Context, paths []string) {
	s.see(ctx, paths)
	held := make([]steps.Held, len(paths))
	for i, path := range paths {
		held[i] = heldIn(s.sights[path])
	}
	s.ask(ctx, held)
}

func (s *Survey) step(ctx context.Context, id string) *run {
	if r := s.steps[id]; r != nil {
		return r
	}
	r := &run{}
	if s.steps[id] = r; s.err != nil {
		return r
	}
	step, err := steps.GetStep.Call(ctx, s.ledger, steps.StepRequest{ID: id, Brief: true})
	if s.fail(err); err != nil {
		return r
	}
	r.Step, r.read = step, make(map[string]int, len(step.Inputs))
	for i, input := range step.Inputs {
		r.read[input.Path] = i
	}
	if r.recipe, r.unreadable = ReadRecipe(ctx, s.ledger, step.Command); r.unreadable == nil {
		r.key = r.recipe.Key()
	} else if !LacksBytes(r.unreadable) && apierr.Code(r.unreadable) != noRecipe {
		s.fail(r.unreadable)
	}
	return r
}

// input returns what a step read at a path.
func (r *run) input(path string) (steps.File, bool) {
	if i, ok := r.read[path]; ok {
		return r.Inputs[i], true
	}
	return steps.File{}, false
}

const noRecipe = "no-command"

// ReadRecipe reads the command artifact of a step.
func ReadRecipe(ctx context.Context, l *op.Handle, command string) (recipe.Recipe, error) {
	_, content, err := results.OpenContent(ctx, l, command)
	if err != nil {
		return recipe.Recipe{}, err
	}
	defer content.Close()
	parsed, err := recipe.Parse(content)
	if err != nil && apierr.Code(err) == "" {
		err = apierr.New(apierr.BadInput, noRecipe, "%s: %v", command, err)
	}
	return parsed, err
}

// Step returns a step in brief.
func (s *Survey) Step(ctx context.Context, id string) (steps.Step, error) {
	return s.step(ctx, id).Step, s.err
}

// Recipe returns how a step was run. The error's code is "redacted" if its command was erased.
func (s *Survey) Recipe(ctx context.Context, step string) (recipe.Recipe, error) {
	r := s.step(ctx, step)
	return r.recipe, cmp.Or(s.err, r.unreadable)
}

// Expand returns what a pattern stands for.
func (s *Survey) Expand(ctx context.Context, p workspace.Pattern) (workspace.Found, error) {
	found, done := s.expanded[p]
	if done {
		return found, nil
	}
	found, err := s.Space.Expand(ctx, p)
	if err == nil {
		s.expanded[p] = found
	}
	return found, err
}
