// Package releases has the operations that choose a release and put it on the record.
package releases

import (
	"cmp"
	"slices"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/portable"
)

// ReleaseRequest chooses what a release publishes.
type ReleaseRequest struct {
	// IDs are artifacts, or needs, which stand for their results. With none, the current outputs of
	// steps, the added files and the standing results of posted needs are chosen.
	IDs []string `json:"ids,omitempty"`
	// Allow names the marks to publish all the same, such as vetoed or stale. The release then states
	// them. Work with any other mark is refused, under that code.
	Allow []string `json:"allow,omitempty"`
	// SkipMarked leaves such work out instead.
	SkipMarked bool `json:"skip_marked,omitzero"`
	// WithSources adds the ancestors of the chosen work that no step made.
	WithSources bool `json:"with_sources,omitzero"`
}

// PlanRequest is a request, and what was found in a workspace. With no workspace, the newest version of
// each path is current.
type PlanRequest struct {
	ReleaseRequest
	Found *Found `json:"found,omitzero"`
}

// Found is what a workspace holds, by the ids of versions.
type Found struct {
	Current []string `json:"current,omitempty"`
	Absent  []string `json:"absent,omitempty"` // the newest versions of paths that it lacks
	// Named says that those are the files of folders that were named, and not of the whole workspace.
	Named   bool                `json:"named,omitzero"`
	Caveats map[string][]string `json:"caveats,omitempty"` // modified or stale
	// Executable holds the versions whose files are executable now, however they were recorded.
	Executable map[string]bool `json:"executable,omitempty"`
}

// A ReleasedFile is an artifact under its name in a release.
type ReleasedFile struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	artifact.Content
	Executable bool     `json:"executable,omitzero"`
	Source     bool     `json:"source,omitzero"` // it is there because of WithSources
	Marks      []string `json:"marks,omitempty"`
}

// Stated returns the file as the release's event lists it.
func (f ReleasedFile) Stated() publish.File {
	stated := publish.File{Artifact: f.ID, Name: f.Name}
	for _, mark := range f.Marks {
		if slices.Contains(publish.AllCaveats, mark) {
			stated.Caveats = append(stated.Caveats, mark)
		} else {
			stated.Marks = append(stated.Marks, mark)
		}
	}
	return stated
}

// An Omission is work whose bytes a release leaves out.
type Omission struct {
	ID     string `json:"id"`
	Path   string `json:"path,omitzero"`
	Reason string `json:"reason"` // absent, replaced, unstored, pruned, private, redacted, not-accepted, pulled, or its marks
}

// Planned is all that a release takes from the ledger's state.
type Planned struct {
	At      uint64         `json:"at"`
	Time    time.Time      `json:"time"`
	Format  int            `json:"format"`
	Files   []ReleasedFile `json:"files"`
	Omitted []Omission     `json:"omitted"`
	Lacks   []Omission     `json:"lacks"`  // the sources that were asked for and cannot be given
	Events  []uint64       `json:"events"` // the seqs of the excerpt
	publish.Summary
}

var Plan = op.Def[PlanRequest, Planned]{
	Name: "release.plan", Summary: "List the files and events that a release would publish.", Access: op.ReadAccess, Slow: true,
	Read: func(r op.Reading, req PlanRequest) (Planned, error) {
		p := planning{View: r.View, req: req, Planned: Planned{At: rules.Head(r.State).Seq, Time: r.Now.Std(), Format: r.Format()}}
		if err := p.run(); err != nil {
			return Planned{}, err
		}
		return p.Planned, nil
	},
}

type planning struct {
	*rules.View
	Planned
	req PlanRequest
}

// A candidate is an artifact on its way into a release.
type candidate struct {
	work.Artifact
	source bool
	marks  []string
	torn   string // the source that makes it inconsistent
}

func idsOf(chosen []candidate) []string {
	ids := make([]string, len(chosen))
	for i, c := range chosen {
		ids[i] = c.ID
	}
	return ids
}

func (p *planning) run() error {
	chosen, err := p.choose()
	if err == nil {
		chosen, err = p.screen(chosen)
	}
	if err != nil {
		return err
	}
	if len(chosen) == 0 {
		return apierr.New(apierr.BadInput, "no-result", "there is no accepted work to release (%d left out); sources, and pulled or imported work, go only when they are named", len(p.Omitted))
	}
	lineage := publish.LineageOf(p.View, idsOf(chosen))
	if p.req.WithSources {
		sources, err := p.sources(lineage, chosen)
		if err != nil {
			return err
		}
		chosen = withSources(chosen, sources)
	}
	p.name(chosen)
	p.Summary, p.Events = publish.Summarize(p.View, lineage), excerpt.Select(p.View, lineage)
	return nil
}

func (p *planning) name(chosen []candidate) {
	wanted := make([]portable.File, len(chosen))
	for i, c := range chosen {
		wanted[i] = portable.File{Name: cmp.Or(c.Path, c.Name), ID: c.ID, Yields: c.source || c.Path == ""}
	}
	for i, name := range portable.Names(wanted) {
		c := chosen[i]
		c.Executable = c.Executable || p.req.Found != nil && p.req.Found.Executable[c.ID]
		p.Files = append(p.Files, ReleasedFile{c.ID, publish.FilesDir + "/" + name, c.Content, c.Executable, c.source, c.marks})
	}
	slices.SortFunc(p.Files, func(a, b ReleasedFile) int { return cmp.Compare(a.Name, b.Name) })
}
