package graph

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/engine/views/datasets"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/columnfacet"
)

// ColumnsRequest asks what a column of an imported dataset was computed from, or what was computed from it.
type ColumnsRequest struct {
	Dataset string `json:"dataset"` // its name, or the id of one version
	Column  string `json:"column"`
	Down    bool   `json:"down,omitzero"`  // what was computed from it, in any version
	Depth   int    `json:"depth,omitzero"` // the most steps to follow; zero means all
}

// A TracedColumn is one that the walk reached. Its versions are told once, by the first that was met.
type TracedColumn struct {
	ColumnName
	ID       string       `json:"id,omitzero"` // the version; none if its job did not list it as an input
	Depth    int          `json:"depth"`
	Declared bool         `json:"declared,omitzero"`
	Via      []ColumnLink `json:"via"` // the columns one step nearer to the one that was asked about
}

// A ColumnName names a column of a dataset.
type ColumnName struct {
	Namespace string `json:"namespace"`
	Dataset   string `json:"dataset"`
	Column    string `json:"column"`
}

// A ColumnLink leads to another column.
type ColumnLink struct {
	ColumnName
	How string `json:"how,omitzero"` // such as "direct aggregation" or "indirect filter"
}

// ColumnLineage is the column that was asked about, and those that the walk reached, nearest first.
type ColumnLineage struct {
	TracedColumn
	Columns []TracedColumn `json:"columns"`
	// Unknown lists the datasets on the way whose jobs reported no column lineage, or whose events were redacted.
	Unknown []string `json:"unknown"`
}

var Columns = op.Def[ColumnsRequest, ColumnLineage]{
	Name: "lineage.columns", Summary: "Follow a column of an imported dataset up or down.", Access: op.ReadAccess, Slow: true,
	Read: func(r op.Reading, req ColumnsRequest) (ColumnLineage, error) {
		if req.Column = strings.TrimSpace(req.Column); req.Column == "" || req.Depth < 0 {
			return ColumnLineage{}, rules.Invalid("name a column, and a number of steps that is not below zero")
		}
		find := nodesOf
		if req.Down {
			find = versionsOf
		}
		ids, err := find(r.View, req.Dataset)
		if err != nil {
			return ColumnLineage{}, err
		}
		w := columnWalk{
			Reading: r, runs: datasets.NewReader(r.View), events: map[artifact.Digest]eventFacets{},
			seen: map[columnVersion]bool{}, place: map[ColumnName]int{}, unknown: map[string]bool{},
		}
		return w.run(ids, req)
	},
}

type (
	facet       = map[string][]columnfacet.Input
	eventFacets = map[[2]string]facet
)

// A columnVersion is a column of one version. Its name is in lower case, as warehouses differ on that.
type columnVersion struct{ id, column string }

type columnWalk struct {
	op.Reading
	runs    datasets.Reader
	events  map[artifact.Digest]eventFacets
	seen    map[columnVersion]bool
	place   map[ColumnName]int // in found
	found   []TracedColumn
	unknown map[string]bool
	next    []TracedColumn
}

func (w *columnWalk) run(ids []string, req ColumnsRequest) (ColumnLineage, error) {
	for _, id := range ids {
		a, _ := work.GetArtifact(w.View, id)
		name, isVersion := datasets.NameOf(a.ArtifactSubmitted)
		if !isVersion {
			return ColumnLineage{}, rules.Invalid("%.200s is no imported dataset, and only those have columns", req.Dataset)
		}
		w.reach(TracedColumn{ColumnName: w.name(name, req.Column), ID: id})
	}
	follow := w.down
	if !req.Down {
		follow = w.up
		if err := w.checkKnown(ids[0], req); err != nil {
			return ColumnLineage{}, err
		}
	}
	for depth := 0; len(w.next) > 0 && (req.Depth == 0 || depth < req.Depth); depth++ {
		layer := w.next
		w.next = nil
		for _, c := range layer {
			if err := cmp.Or(w.Ctx.Err(), follow(c)); err != nil {
				return ColumnLineage{}, err
			}
		}
	}
	return ColumnLineage{w.found[0], w.found[1:], slices.Sorted(maps.Keys(w.unknown))}, nil
}

// checkKnown refuses a misspelt column, which would otherwise seem to come from nowhere.
func (w *columnWalk) checkKnown(id string, req ColumnsRequest) error {
	a, _ := work.GetArtifact(w.View, id)
	columns, err := w.facetOf(a)
	known := slices.DeleteFunc(slices.Sorted(maps.Keys(columns)), func(name string) bool { return name == columnfacet.Every })
	if err != nil || len(known) == 0 || slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, req.Column) }) {
		return err
	}
	if len(known) > records.IDsInMessage {
		known = append(known[:records.IDsInMessage], "and more")
	}
	return &rules.Refusal{Class: rules.BadInput, Code: "not-found", Message: fmt.Sprintf(
		"the column lineage of %.200s has no column %.200q; it has %s", req.Dataset, req.Column, strings.Join(known, ", "))}
}

func (w *columnWalk) name(dataset foreign.Name, column string) ColumnName {
	title := cmp.Or(datasets.Of(w.View, dataset).Title(w.View), dataset)
	return ColumnName{title.Namespace, title.Name, column}
}

// reach notes a column, and queues its version if that is new.
func (w *columnWalk) reach(c TracedColumn) {
	folded := c.ColumnName
	folded.Column = strings.ToLower(c.Column)
	at, known := w.place[folded]
	if !known {
		at, w.place[folded] = len(w.found), len(w.found)
		w.found = append(w.found, TracedColumn{ColumnName: c.ColumnName, ID: c.ID, Depth: c.Depth, Declared: c.Declared})
	}
	c.ColumnName = w.found[at].ColumnName
	for _, link := range c.Via {
		if link.ColumnName != c.ColumnName && !slices.Contains(w.found[at].Via, link) {
			w.found[at].Via = append(w.found[at].Via, link)
		}
	}
	if version := (columnVersion{c.ID, folded.Column}); c.ID != "" && !w.seen[version] {
		w.seen[version], w.next = true, append(w.next, c)
	}
}

func (w *columnWalk) datasetOf(a work.Artifact) datasets.Dataset {
	if name, isVersion := datasets.NameOf(a.ArtifactSubmitted); isVersion {
		return datasets.Of(w.View, name)
	}
	return ""
}

func (w *columnWalk) up(c TracedColumn) error {
	a, _ := work.GetArtifact(w.View, c.ID)
	columns, err := w.facetOf(a)
	read := map[datasets.Dataset]string{}
	for _, id := range work.ParentsOf(w.View, a) {
		parent, _ := work.GetArtifact(w.View, id)
		read[w.datasetOf(parent)] = id
	}
	if earlier, rewrites := read[w.datasetOf(a)]; columns == nil && rewrites {
		w.reach(TracedColumn{ColumnName: c.ColumnName, ID: earlier, Depth: c.Depth}) // its columns carry over
		delete(read, w.datasetOf(a))
	}
	if columns == nil && len(read) > 0 {
		w.unknown[w.datasetOf(a).Title(w.View).Path()] = true
	}
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		if name != columnfacet.Every && !strings.EqualFold(name, c.Column) {
			continue
		}
		for _, input := range columns[name] {
			from := foreign.Name{Namespace: input.Namespace, Name: input.Name}
			w.reach(TracedColumn{
				ColumnName: w.name(from, input.Column), ID: read[datasets.Of(w.View, from)], Depth: c.Depth + 1,
				Declared: a.Attrs[datasets.AttrDeclared] != "", Via: []ColumnLink{{c.ColumnName, input.How}},
			})
		}
	}
	return err
}

func (w *columnWalk) down(c TracedColumn) error {
	a, _ := work.GetArtifact(w.View, c.ID)
	own := w.datasetOf(a)
	for _, id := range slices.Backward(work.ChildrenOf(w.View, c.ID)) {
		child, _ := work.GetArtifact(w.View, id)
		dataset, isVersion := datasets.NameOf(child.ArtifactSubmitted)
		if !isVersion || w.runs.Withdrawn(child) {
			continue
		}
		columns, err := w.facetOf(child)
		switch {
		case err != nil:
			return err
		case columns == nil && w.datasetOf(child) == own:
			w.reach(TracedColumn{ColumnName: c.ColumnName, ID: id, Depth: c.Depth})
		case columns == nil:
			w.unknown[w.datasetOf(child).Title(w.View).Path()] = true
		}
		for _, name := range slices.Sorted(maps.Keys(columns)) {
			for _, input := range slices.Concat(columns[name], columns[columnfacet.Every]) {
				from := foreign.Name{Namespace: input.Namespace, Name: input.Name}
				if name != columnfacet.Every && strings.EqualFold(input.Column, c.Column) && datasets.Of(w.View, from) == own {
					w.reach(TracedColumn{
						ColumnName: w.name(dataset, name), ID: id, Depth: c.Depth + 1,
						Declared: child.Attrs[datasets.AttrDeclared] != "", Via: []ColumnLink{{c.ColumnName, input.How}},
					})
				}
			}
		}
	}
	return nil
}

// facetOf reads the column lineage of a version from the last event that gave any.
func (w *columnWalk) facetOf(a work.Artifact) (facet, error) {
	name, _ := datasets.NameOf(a.ArtifactSubmitted)
	events := []artifact.Content{a.Content}
	if a.Origin == datasets.SourceOrigin(name) {
		return nil, nil // its bytes are those of a reader's event
	}
	if step, found, _ := w.runs.StepOf(a); found {
		events = nil
		write, _ := step.Wrote(name)
		for _, report := range slices.Backward(step.Run.Reports[:max(write.Columns+1, 0)]) {
			if report.Time < step.Start {
				break
			}
			if report.Columns && report.HasEvent() && !report.Unstored {
				events = append(events, report.Event)
			}
		}
	}
	for _, event := range events {
		facets, err := w.read(event)
		if columns := facets[[2]string{name.Namespace, name.Name}]; columns != nil || err != nil {
			return columns, err
		}
	}
	return nil, nil
}

// eventsCached bounds the memory of a walk through many versions.
const eventsCached = 256

func (w *columnWalk) read(event artifact.Content) (eventFacets, error) {
	facets, known := w.events[event.Digest]
	if _, redacted := custody.RedactionOf(w.View, event.Digest); known || redacted || event.Size > columnfacet.LargestEvent {
		return facets, nil
	}
	stored, err := w.Open(event.Digest)
	if errors.Is(err, artifact.ErrMissing) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	text, err := io.ReadAll(artifact.Checked(io.LimitReader(stored, event.Size), event.Digest))
	if len(w.events) == eventsCached {
		clear(w.events)
	}
	w.events[event.Digest] = columnfacet.OfEvent(text)
	return w.events[event.Digest], err
}
