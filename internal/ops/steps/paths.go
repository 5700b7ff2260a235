package steps

import (
	"cmp"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/engine/views/paths"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// mostMatches bounds how far back among equal bytes a step that is not stale is looked for.
const mostMatches = 256

type (
	// A Head sums up the versions of a path.
	Head = paths.Head
	// A Version is one record of a path.
	Version = paths.Version
)

// ListPathsRequest asks for paths in order.
type ListPathsRequest struct {
	Prefix   string `json:"prefix,omitzero"`    // such as a folder with its slash
	After    string `json:"after,omitzero"`     // the last path of the page before
	OnlyMade bool   `json:"only_made,omitzero"` // only paths that a step has written
	Limit    int    `json:"limit,omitzero"`
	Cursor   string `json:"cursor,omitzero"` // the Next of the page before
}

var ListPaths = op.Def[ListPathsRequest, op.List[Head]]{
	Name: "paths.list", Summary: "List the paths that have versions, each with its newest.", Access: op.ReadAccess,
	Read: func(r op.Reading, req ListPathsRequest) (op.List[Head], error) {
		heads := paths.Under(r.View, req.Prefix, cmp.Or(string(r.Window.After), req.After), req.OnlyMade)
		return op.Page(r.Window, heads, func(h Head) state.Key { return state.Key(h.Path) }, op.Itself)
	},
}

// Held is a path with some bytes.
type Held struct {
	Path   string          `json:"path"`
	Digest artifact.Digest `json:"digest"`
}

// MatchRequest asks which versions some files are.
type MatchRequest struct {
	Held []Held `json:"held"`
}

// A Match is what the ledger knows of a path with some bytes.
type Match struct {
	Head     Head      `json:"head,omitzero"`      // zero if the path has no versions
	Versions []Version `json:"versions,omitempty"` // those with the bytes, newest first; then pulled work that repeats one of them, and refused work last
}

var MatchPaths = op.Def[MatchRequest, []Match]{
	Name: "paths.match", Summary: "Find the versions of paths that have certain bytes.", Access: op.ReadAccess,
	Read: func(r op.Reading, req MatchRequest) ([]Match, error) {
		matches := make([]Match, len(req.Held))
		for i, held := range req.Held {
			matches[i] = match(r.View, held)
		}
		return matches, nil
	},
}

func match(v *rules.View, held Held) Match {
	head, known := paths.HeadOf(v, held.Path)
	m := Match{Head: head}
	switch {
	case head.Versions == 1 && head.Newest.Digest == held.Digest:
		m.Versions = []Version{head.Newest}
	case known && head.Versions > 1:
		m.Versions = op.Collect(paths.WithBytes(v, held.Path, held.Digest), mostMatches, func(each Version) Version { return each }).Items
		last := func(each Version) int {
			return map[bool]int{true: 2}[each.Refused] + map[bool]int{true: 1}[each.Twin != ""]
		}
		slices.SortStableFunc(m.Versions, func(a, b Version) int { return cmp.Compare(last(a), last(b)) })
	}
	return m
}

// HistoryRequest asks for the versions of a path, or of an imported dataset.
type HistoryRequest struct {
	Path   string `json:"path"`
	Limit  int    `json:"limit,omitzero"`
	Cursor string `json:"cursor,omitzero"` // the Next of the page before
}

// A PastVersion is a version in a path's history. It leaves out the parents that its step lists.
type PastVersion struct {
	records.Artifact
	Step    string `json:"step,omitzero"`    // that wrote these bytes
	EditOf  string `json:"edit_of,omitzero"` // the step whose output was edited into them
	Subject string `json:"subject"`          // of its need
}

var History = op.Def[HistoryRequest, op.List[PastVersion]]{
	Name: "paths.history", Summary: "List the versions of a path or an imported dataset, newest first.", Access: op.ReadAccess,
	Read: func(r op.Reading, req HistoryRequest) (op.List[PastVersion], error) {
		view := func(id string) PastVersion {
			a, _ := work.GetArtifact(r.View, id)
			version, _ := paths.VersionOf(r.View, a)
			n, _ := work.GetNeed(r.View, a.Need)
			return PastVersion{withoutList(r.View, a), version.Step, version.EditOf, n.Subject}
		}
		if _, known := paths.HeadOf(r.View, req.Path); known {
			return op.Page(r.Window, paths.HistoryFrom(r.View, req.Path, r.Window.After), op.NewestFirst, view)
		}
		d, newest, err := records.FindDataset(r.View, req.Path)
		if newest == "" {
			return op.List[PastVersion]{}, cmp.Or(err, rules.NotFound("version of the path", req.Path))
		}
		// A dataset's versions are in the order of their runs, which no id shows, so the cursor's is looked for.
		versions, window := d.History(r.View), r.Window
		if window.After != "" {
			all := slices.Collect(versions)
			at := slices.IndexFunc(all, func(id string) bool { return op.NewestFirst(id) == window.After })
			if at < 0 {
				return op.List[PastVersion]{}, rules.Invalid("the versions of %.80q have changed since that cursor; list them from the start", req.Path)
			}
			versions, window.After = slices.Values(all[at+1:]), ""
		}
		return op.Page(window, versions, op.NewestFirst, view)
	},
}

// IDs names some artifacts.
type IDs struct {
	IDs []string `json:"ids"`
}

// A Standing is an artifact's status, and what stands against it.
type Standing struct {
	Status string   `json:"status"`
	Marks  []string `json:"marks"`
}

var GetStandings = op.Def[IDs, []Standing]{
	Name: "paths.standings", Summary: "Give the status and the marks of many versions at once.", Access: op.ReadAccess,
	Read: func(r op.Reading, req IDs) ([]Standing, error) {
		standings := make([]Standing, len(req.IDs))
		for i, id := range req.IDs {
			a, err := work.GetArtifact(r.View, records.CleanID(id))
			if err != nil {
				return nil, err
			}
			view := withoutList(r.View, a)
			standings[i] = Standing{view.Status, view.Marks()}
		}
		return standings, nil
	},
}

// withoutList shows an artifact without the parents that its list has, which may be very many.
func withoutList(v *rules.View, a work.Artifact) records.Artifact {
	list := a.Inputs
	a.Inputs = ""
	view := records.ArtifactView(v, a)
	view.Inputs = list
	return view
}
