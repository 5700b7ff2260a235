package pipeline

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/workspace/recipe"
)

// A Pair is one thing in two versions. A side that lacks it has "".
type Pair struct {
	A string `json:"a"`
	B string `json:"b"`
}

// A Diff says how two versions came to differ. It has only what differs.
type Diff struct {
	Pair
	Same      bool           `json:"same"`  // their bytes are
	Steps     Pair           `json:"steps"` // "" for a version that no step made
	Inputs    []InputDiff    `json:"inputs"`
	Command   *Pair          `json:"command,omitzero"`
	Folder    *Pair          `json:"folder,omitzero"`
	Variables []VariableDiff `json:"variables"`
	Commit    *Pair          `json:"commit,omitzero"`
	Unknown   string         `json:"unknown,omitzero"` // why the commands could not be compared
}

// An InputDiff is a path, or a name, that had other bytes, with the artifact on each side.
type InputDiff struct {
	Path string `json:"path"`
	Pair
}

// A VariableDiff has nil for a side that did not set or record the variable.
type VariableDiff struct {
	Name string  `json:"name"`
	A    *string `json:"a"`
	B    *string `json:"b"`
}

// Explained reports whether anything that the versions were made from differs.
func (d Diff) Explained() bool {
	return len(d.Inputs)+len(d.Variables) > 0 || d.Command != nil || d.Folder != nil || d.Commit != nil
}

// side is how one version was made.
type side struct {
	records.Artifact
	step    string
	inputs  map[string]steps.File
	recipe  recipe.Recipe
	unknown error
}

// Compare says how two artifacts came to differ.
func Compare(ctx context.Context, l *op.Handle, first, second string) (Diff, error) {
	a, err := sideOf(ctx, l, first)
	if err != nil {
		return Diff{}, err
	}
	b, err := sideOf(ctx, l, second)
	if err != nil {
		return Diff{}, err
	}
	d := Diff{Pair: Pair{a.ID, b.ID}, Same: a.Digest == b.Digest, Steps: Pair{a.step, b.step}}
	for _, path := range keysOfBoth(a.inputs, b.inputs) {
		if x, y := a.inputs[path], b.inputs[path]; x.Digest != y.Digest {
			d.Inputs = append(d.Inputs, InputDiff{path, Pair{x.ID, y.ID}})
		}
	}
	if unknown := cmp.Or(a.unknown, b.unknown); unknown != nil {
		d.Unknown = unknown.Error()
	} else {
		d.Command, d.Folder = unlike(a.recipe.Line(), b.recipe.Line()), unlike(a.recipe.Folder, b.recipe.Folder)
		for _, name := range keysOfBoth(a.recipe.Env, b.recipe.Env) {
			if x, y := a.recipe.Env[name], b.recipe.Env[name]; (x == nil) != (y == nil) || x != nil && *x != *y {
				d.Variables = append(d.Variables, VariableDiff{name, x, y})
			}
		}
	}
	d.Commit = unlike(a.commit(), b.commit())
	return d, nil
}

func sideOf(ctx context.Context, l *op.Handle, id string) (s side, err error) {
	if s.Artifact, err = results.GetArtifact.Call(ctx, l, op.ID{ID: id}); err != nil {
		return s, err
	}
	s.inputs = map[string]steps.File{}
	if s.Attrs[results.CommandAttr] != "" && s.Inputs != "" {
		step, err := steps.GetStep.Call(ctx, l, steps.StepRequest{ID: s.Inputs})
		for _, input := range step.Inputs {
			s.inputs[cmp.Or(input.Path, input.Name, input.ID)] = input
		}
		s.step = step.ID
		s.recipe, s.unknown = ReadRecipe(ctx, l, step.Command)
		return s, err
	}
	for _, id := range s.Parents {
		parent, err := results.GetArtifact.Call(ctx, l, op.ID{ID: id})
		if err != nil {
			return s, err
		}
		if parent.Path != "" && parent.Path == s.Path && parent.Digest == s.Digest {
			same, err := sideOf(ctx, l, id) // it was recorded again as it was
			same.ID = s.ID
			return same, err
		}
		s.inputs[cmp.Or(parent.Path, parent.Name, id)] = steps.File{ID: id, Digest: parent.Digest}
	}
	if command := s.Attrs[results.CommandAttr]; command != "" {
		s.recipe, s.unknown = ReadRecipe(ctx, l, command)
	}
	return s, nil
}

func (s side) commit() string {
	if s.Attrs["git_dirty"] == "true" {
		return s.Attrs["git_commit"] + "+dirty"
	}
	return s.Attrs["git_commit"]
}

func unlike(a, b string) *Pair {
	if a == b {
		return nil
	}
	return &Pair{a, b}
}

func keysOfBoth[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
