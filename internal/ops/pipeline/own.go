package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/internal/workspace/recipe"
)

// Own tells a step's own outputs, and what was made from them, from the other files of a folder that
// it reads. Without that, a step that reads "." would be stale after every run.
type Own struct {
	survey *Survey
	action recipe.Action
	key    string
	below  map[string]bool // by step: it read an output, or something made from one
}

// OwnFiles returns the test for one action.
func (s *Survey) OwnFiles(action recipe.Action) *Own {
	return &Own{survey: s, action: action, key: action.Key(), below: map[string]bool{}}
}

// Without takes the step's own files out of those that a folder or a glob stands for.
func (o *Own) Without(ctx context.Context, pattern workspace.Pattern, places []string) ([]string, error) {
	return o.without(ctx, pattern, slices.Clone(places)), o.survey.err
}

func (o *Own) without(ctx context.Context, pattern workspace.Pattern, places []string) []string {
	// An output that covers the whole input, or that is a glob, may name files to be rewritten in place.
	base, _ := pattern.Split()
	declared := workspace.CoveredBy(slices.DeleteFunc(slices.Clone(o.action.Writes), func(p workspace.Pattern) bool {
		written, glob := p.Split()
		return glob != "" || workspace.Within(base, written)
	}))
	places = slices.DeleteFunc(places, declared)

	// Only a path that a step has written can be an output, so no other file is read here.
	s := o.survey
	heads := make([]steps.Held, 0, len(places))
	for _, place := range places {
		if workspace.IsPath(place) {
			heads = append(heads, steps.Held{Path: place})
		}
	}
	s.ask(ctx, heads)
	var made []string
	for _, held := range heads {
		if s.matches[held].Head.Made {
			made = append(made, held.Path)
		}
	}
	s.askAbout(ctx, made)
	own := map[string]bool{}
	for _, path := range made {
		own[path] = o.madeFromOwn(ctx, heldIn(s.sights[path]), declared)
	}
	return slices.DeleteFunc(places, func(place string) bool { return own[place] })
}

func (o *Own) madeFromOwn(ctx context.Context, held steps.Held, declared func(string) bool) bool {
	m := o.survey.match(ctx, held)
	version := m.Head.Newest
	if len(m.Versions) > 0 {
		version = m.Versions[0]
	}
	id := cmp.Or(version.Step, version.EditOf)
	if id == "" {
		return false
	}
	r := o.survey.step(ctx, id)
	if r.key == o.key || o.declaredAlike(r.recipe.Action) {
		_, inPlace := r.input(held.Path)
		return !inPlace
	}
	below, known := o.below[id]
	if !known {
		o.below[id] = false
		below = slices.ContainsFunc(r.Inputs, func(input steps.File) bool {
			return input.Made && (declared(input.Path) || o.madeFromOwn(ctx, steps.Held{Path: input.Path, Digest: input.Digest}, declared))
		})
		o.below[id] = below
	}
	return below
}

// declaredAlike reports whether an action is the step's own but for its arguments.
func (o *Own) declaredAlike(other recipe.Action) bool {
	return len(other.Writes) > 0 && slices.Equal(other.Writes, o.action.Writes) && slices.Equal(other.Inputs(), o.action.Inputs())
}
