package pipeline

import (
	"context"
	"slices"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/internal/workspace/recipe"
)

// mostCauses keeps a list of N outputs, each stale because of M inputs, from costing N × M.
const mostCauses = 50

// A Verdict says whether a step is stale, and why.
type Verdict struct {
	Because  []string // the changed places at the root of it, sorted
	More     bool     // there are more of them
	Upstream []string // the stale steps that made its inputs
}

// Stale reports whether the step is stale.
func (v Verdict) Stale() bool { return len(v.Because) > 0 }

// Judge says whether a step is stale.
func (s *Survey) Judge(ctx context.Context, step string) (Verdict, error) {
	return s.judge(ctx, step), s.err
}

func (s *Survey) judge(ctx context.Context, id string) Verdict {
	r := s.step(ctx, id)
	if r.verdict != nil {
		return *r.verdict
	}
	if r.judging {
		return Verdict{}
	}
	r.judging = true
	v := Verdict{Because: s.changes(ctx, r)}
	upstream := map[string]bool{}
	for _, input := range r.Inputs {
		if !input.Made {
			continue
		}
		source := s.source(ctx, input)
		if len(s.match(ctx, source).Versions) == 0 {
			source.Digest = input.Digest // an edit is no fresher than what it replaced
		}
		if maker := s.staleMaker(ctx, r, source); maker != "" && !upstream[maker] {
			above := s.judge(ctx, maker)
			upstream[maker], v.Upstream = true, append(v.Upstream, maker)
			v.Because, v.More = append(v.Because, above.Because...), v.More || above.More
		}
	}
	slices.Sort(v.Because)
	if v.Because = slices.Compact(v.Because); len(v.Because) > mostCauses {
		v.Because, v.More = slices.Clone(v.Because[:mostCauses]), true
	}
	r.judging, r.verdict = false, &v
	return v
}

// Changes lists what a step would now read differently, whatever the steps before it would do.
func (s *Survey) Changes(ctx context.Context, step string) ([]string, error) {
	return s.changes(ctx, s.step(ctx, step)), s.err
}

func (s *Survey) changes(ctx context.Context, r *run) []string {
	paths := make([]string, len(r.Inputs))
	for i, input := range r.Inputs {
		paths[i] = input.Path
	}
	s.see(ctx, paths)
	var held []steps.Held
	for _, input := range r.Inputs {
		if input.Made {
			held = append(held, heldIn(s.sights[input.Path]), steps.Held{Path: input.Path, Digest: input.Digest})
		}
	}
	s.ask(ctx, held)

	changed := slices.Concat(r.Changed, s.changesOutside(ctx, r), s.changedSets(ctx, r))
	for _, input := range r.Inputs {
		if s.source(ctx, input).Digest != input.Digest {
			changed = append(changed, input.Path)
		}
	}
	return changed
}

// source returns the bytes that stand for an input now. They are those that were read if the file is
// absent, or if only steps that rewrote it in place have changed it.
func (s *Survey) source(ctx context.Context, input steps.File) steps.Held {
	now := s.sights[input.Path]
	if !now.Present || now.Content.Digest == input.Digest || input.Made && s.rewrittenFrom(ctx, heldIn(now), input.Digest) {
		return steps.Held{Path: input.Path, Digest: input.Digest}
	}
	return heldIn(now)
}

// RewrittenFrom reports whether steps that worked in place have turned some bytes into what a path now holds.
func (s *Survey) RewrittenFrom(ctx context.Context, path string, earlier artifact.Digest) (bool, error) {
	now := s.sight(ctx, path)
	return now.Present && now.Content.Digest != earlier && s.rewrittenFrom(ctx, heldIn(now), earlier), s.err
}

func (s *Survey) rewrittenFrom(ctx context.Context, now steps.Held, earlier artifact.Digest) bool {
	seen := map[artifact.Digest]bool{now.Digest: true}
	for todo := []steps.Held{now}; len(todo) > 0; todo = todo[1:] {
		for _, v := range s.match(ctx, todo[0]).Versions {
			if v.Step == "" {
				continue
			}
			if before, inPlace := s.step(ctx, v.Step).input(now.Path); inPlace && !seen[before.Digest] {
				seen[before.Digest], todo = true, append(todo, steps.Held{Path: now.Path, Digest: before.Digest})
			}
		}
		if seen[earlier] {
			return true
		}
	}
	return false
}

// staleMaker returns the step that some bytes of a reader's input come from, if that step is stale.
func (s *Survey) staleMaker(ctx context.Context, reader *run, held steps.Held) (maker string) {
	versions := s.match(ctx, held).Versions
	for i, v := range versions {
		if v.Step == "" && maker == "" {
			return ""
		}
		if v.Step == "" {
			continue // the same bytes as a source from before the step do not make it fresh
		}
		// An earlier run of the reader that left the file as it was did not make it.
		r := s.step(ctx, v.Step)
		if before, _ := r.input(held.Path); r.judging || before.Digest == held.Digest && r.key == reader.key {
			continue
		}
		if !s.judge(ctx, v.Step).Stale() && (maker == "" || !s.knewLess(ctx, v, versions[:i])) {
			return ""
		}
		if maker == "" {
			maker = v.Step
		}
	}
	return maker
}

// changesOutside reads no location that someone else's command names.
func (s *Survey) changesOutside(ctx context.Context, r *run) (changed []string) {
	if !r.readsOutside() {
		return nil
	}
	places := make([]string, len(r.recipe.Outside))
	for i, input := range r.recipe.Outside {
		places[i] = input.Place
	}
	s.see(ctx, places)
	for _, input := range r.recipe.Outside {
		if now := s.sights[input.Place]; now.Present && now.Content.Digest != input.Digest {
			changed = append(changed, input.Place)
		}
	}
	return changed
}

func (r *run) readsOutside() bool {
	return len(r.recipe.Outside) > 0 && recipe.ThisUser().Wrote(r.recipe)
}

// changedSets lists the files that have joined or left the folders and globs that a step read.
func (s *Survey) changedSets(ctx context.Context, r *run) (changed []string) {
	if s.Space.Released {
		return nil // its folders hold what was chosen, and not what was there
	}
	var present []workspace.Pattern
	outside := map[string]bool{}
	if r.readsOutside() {
		for _, input := range r.recipe.Outside {
			outside[input.Place] = true
		}
	}
	own := s.OwnFiles(r.recipe.Action)
	for _, pattern := range r.recipe.Inputs() {
		base, _ := pattern.Split()
		if _, isFile := r.read[base]; isFile || outside[base] || !workspace.IsPath(base) && len(outside) == 0 {
			continue
		}
		found, err := s.Expand(ctx, pattern)
		if s.fail(err); !found.Folder {
			continue
		}
		present = append(present, pattern)
		joined := slices.DeleteFunc(slices.Clone(found.Places), func(place string) bool {
			_, wasRead := r.read[place]
			return wasRead || outside[place] || !workspace.IsPath(place) && len(outside) == 0
		})
		changed = append(changed, own.without(ctx, pattern, joined)...)
	}
	if len(present) == 0 {
		return changed
	}
	covered := workspace.CoveredBy(present)
	left := func(place string) {
		if !s.sights[place].Present && !strings.HasSuffix(place, "/") && covered(place) {
			changed = append(changed, place)
		}
	}
	for _, input := range r.Inputs {
		left(input.Path)
	}
	for place := range outside {
		left(place)
	}
	return changed
}
