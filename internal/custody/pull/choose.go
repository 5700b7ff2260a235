package pull

import (
	"slices"
	"strings"

	"github.com/record/record/internal/engine/views/paths"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/apierr"
)

// choose returns the work to take and its ancestors, parents first, and the ids of what it leaves out
// because of a gate.
func (s *source) choose(options Options) (chosen []work.Artifact, gated []string, err error) {
	ids, err := s.named(options)
	if err != nil {
		return nil, nil, err
	}
	isNamed := len(options.IDs)+len(options.Paths) > 0
	if !isNamed {
		ids = s.byDefault()
	}
	slices.SortFunc(ids, state.ByAge)
	ids = slices.Compact(ids)

	// Whether work passed a gate does not travel, so what rests on a doubtful result must stay behind.
	doubtful := map[string]bool{}
	s.walk(ids, func(id string) {
		a, _ := work.GetArtifact(s.View, id)
		doubtful[id] = a.Status == work.Pending || a.Status == work.Rejected || contest.MarksOf(s.View, id).Rejections > 0 ||
			slices.ContainsFunc(work.Above(s.View, id), func(parent string) bool { return doubtful[parent] })
	})
	var taken []string
	for _, id := range ids {
		switch a, _ := work.GetArtifact(s.View, id); {
		case a.Status != work.Accepted:
			return nil, nil, rules.Refuse("not-accepted", "in the source, %s is %s, and only accepted work is pulled", id, a.Status)
		case doubtful[id] && isNamed:
			return nil, nil, rules.Refuse("gated", "in the source, %s rests on a result that has not passed its gate", id)
		case doubtful[id]:
			gated = append(gated, id)
		default:
			taken = append(taken, id)
		}
	}
	// Starting from the oldest ancestor keeps files that were submitted together side by side.
	var all []string
	s.walk(taken, func(id string) { all = append(all, id) })
	slices.SortFunc(all, state.ByAge)
	s.walk(all, func(id string) {
		if a, err := work.GetArtifact(s.View, id); err == nil {
			chosen = append(chosen, a)
		}
	})
	return chosen, gated, nil
}

// walk visits some artifacts and all the artifacts and lists above them, each once and after its parents.
func (s *source) walk(ids []string, visit func(id string)) {
	seen := map[string]bool{}
	var from func(id string)
	from = func(id string) {
		if seen[id] {
			return
		}
		seen[id] = true
		for _, parent := range work.Above(s.View, id) {
			from(parent)
		}
		visit(id)
	}
	for _, id := range ids {
		from(id)
	}
}

func (s *source) byDefault() (ids []string) {
	if s.leftOut != nil {
		return slices.Clone(s.released)
	}
	for a := range work.Artifacts.Under(s.State, "") {
		if a.Status == work.Accepted && a.Replicates == "" && !contest.MarksOf(s.View, a.ID).Pruned() {
			ids = append(ids, a.ID)
		}
	}
	return ids
}

func (s *source) named(options Options) (ids []string, err error) {
	for _, ref := range options.IDs {
		var found []string
		if n, isNeed := work.Needs.Get(s.State, state.ID(records.CleanID(ref))); isNeed {
			found = work.ResultsOf(s.View, n)
		} else if a, err := records.FindArtifact(s.View, ref); err == nil {
			found = []string{a.ID}
		}
		if len(found) == 0 {
			return nil, apierr.New(apierr.BadInput, "not-found", "%.80q names no result in the source; an id is that of the source, as its own record ls gives it", ref)
		}
		ids = append(ids, found...)
	}
	for _, path := range options.Paths {
		found := s.at(path)
		if len(found) == 0 {
			return nil, apierr.New(apierr.BadInput, "not-found", "the source has no accepted version of %.200q", path)
		}
		ids = append(ids, found...)
	}
	return ids, nil
}

// at returns the newest accepted version of a file, or of each file in a folder.
func (s *source) at(path string) (ids []string) {
	folder := strings.TrimSuffix(path, "/") + "/"
	if path == "." {
		folder = ""
	}
	heads := slices.Collect(paths.Under(s.View, folder, "", false))
	if head, ok := paths.HeadOf(s.View, path); ok {
		heads = append(heads, head)
	}
	for _, head := range heads {
		for _, id := range slices.AppendSeq([]string{head.Newest.ID}, paths.History(s.View, head.Path)) {
			if a, _ := work.GetArtifact(s.View, id); a.Status == work.Accepted {
				ids = append(ids, id)
				break
			}
		}
	}
	return ids
}
