package pipeline

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/workspace"
)

// Departed returns the paths of those missing files that had left an input folder when a current output was
// made from it, and that no current output was made from. Bringing one back would only make that output stale.
// No event records a deletion, so this is how it shows.
func (s *Survey) Departed(ctx context.Context, files []File) (map[string]bool, error) {
	missing := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return f.State != Missing })
	if len(missing) == 0 {
		return nil, nil
	}
	slices.SortFunc(missing, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	made, err := s.Paths(ctx, ".", true)
	s.fail(err)
	outputs, _ := s.Versions(ctx, made)
	departed, current := map[string]bool{}, map[string]*run{}
	for _, f := range outputs {
		if id := f.Version.Step; id != "" && current[id] == nil {
			current[id] = s.step(ctx, id)
			for _, path := range s.passedOver(ctx, current[id], missing) {
				departed[path] = true
			}
		}
	}
	for _, r := range current {
		for _, input := range r.Inputs {
			delete(departed, input.Path)
		}
	}
	return departed, s.err
}

// passedOver returns those of some sorted files that were recorded before a step ran, and that it would have
// read if they had been there.
func (s *Survey) passedOver(ctx context.Context, r *run, files []File) (paths []string) {
	own := s.OwnFiles(r.recipe.Action)
	for _, pattern := range r.recipe.Inputs() {
		base, _ := pattern.Split()
		if _, isFile := r.read[base]; isFile || !workspace.IsPath(base) {
			continue
		}
		prefix, covered := strings.TrimPrefix(base+"/", "./"), workspace.CoveredBy([]workspace.Pattern{pattern})
		from, _ := slices.BinarySearchFunc(files, prefix, func(f File, prefix string) int { return cmp.Compare(f.Path, prefix) })
		var unread []string
		for _, f := range files[from:] {
			if !strings.HasPrefix(f.Path, prefix) {
				break
			}
			if _, read := r.read[f.Path]; read || !covered(f.Path) {
				continue
			}
			if ignored, _ := s.Space.Ignores(f.Path); !ignored && s.recordedBefore(ctx, f.ID, r) {
				unread = append(unread, f.Path)
			}
		}
		paths = append(paths, own.without(ctx, pattern, unread)...)
	}
	return paths
}

// recordedBefore goes by the first records of pulled work, which may have come here in any order.
func (s *Survey) recordedBefore(ctx context.Context, id string, r *run) bool {
	if r.Attrs[work.AttrPulledFrom] == "" {
		return state.Seq(id) < state.Seq(r.Command)
	}
	a, err := results.GetArtifact.Call(ctx, s.ledger, op.ID{ID: id})
	if s.fail(err); a.Attrs[work.AttrPulledFrom] == r.Attrs[work.AttrPulledFrom] {
		return state.Seq(a.Attrs[work.AttrPulledID]) < state.Seq(r.Attrs[work.AttrPulledID])
	}
	return cmp.Or(a.Attrs[work.AttrPulledTime], rules.At(a.Time).String()) < r.Attrs[work.AttrPulledTime]
}
