package graph

import (
	"cmp"
	"iter"
	"slices"

	"github.com/record/record/internal/engine/views/datasets"
	"github.com/record/record/internal/engine/views/paths"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/lineage"
)

// withDatasets shows imported datasets as paths and their runs as steps, and leaves out what later
// reports have withdrawn.
type withDatasets struct {
	lineage.Source
	datasets.Reader
}

func showDatasets(v *rules.View, src lineage.Source) lineage.Source {
	if !datasets.Any(v) {
		return src
	}
	return withDatasets{src, datasets.NewReader(v)}
}

func (s withDatasets) IDs() iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for id, err := range s.Source.IDs() {
			if (err != nil || !s.WithdrawnID(id)) && !yield(id, err) {
				return
			}
		}
	}
}

func (s withDatasets) Out(id string) ([]lineage.Edge, error) {
	edges, err := s.Source.Out(id)
	return slices.DeleteFunc(edges, func(e lineage.Edge) bool { return s.WithdrawnID(e.To) }), err
}

func (s withDatasets) Node(id string) (lineage.Node, error) {
	n, err := s.Source.Node(id)
	need, _ := work.Needs.Get(s.State, state.ID(cmp.Or(n.Need, n.ID)))
	if err != nil || !need.RunsElsewhere() {
		return n, err
	}
	n.Namespace, n.Declared = need.Attrs[datasets.AttrNamespace], need.Attrs[datasets.AttrDeclared] != ""
	a, _ := work.Artifacts.Get(s.State, state.ID(id))
	switch name, isVersion := datasets.NameOf(a.ArtifactSubmitted); {
	case n.Kind == lineage.Need:
		n.Implicit = true
	case n.Kind == lineage.Step:
		s.describeRun(&n)
	case isVersion:
		title := datasets.Of(s.View, name).Title(s.View)
		n.Label, n.Namespace, n.Path = title.Name, title.Namespace, title.Path()
	case a.Type == datasets.RunEventType && a.Status == work.Accepted:
		n.Path = "job:" + foreign.Name{Namespace: n.Namespace, Name: n.Label}.Path() // so that a job's runs fold
	}
	n.Implicit = n.Implicit || n.Path != ""
	return n, nil
}

func (s withDatasets) describeRun(n *lineage.Node) {
	output, _ := firstBelow(s.View, n.ID)
	first, _ := work.GetArtifact(s.View, output)
	k, _ := work.GetClaim(s.View, n.Claim)
	started := k.Attrs[lineage.AttrSourceTime]
	if step, found, _ := s.StepOf(first); found {
		started = foreign.Spell(step.Start)
	}
	n.Attrs = withFacts(nil, work.AttrSourceID, k.Attrs[work.AttrSourceID], lineage.AttrSourceStart, started,
		lineage.AttrSourceTime, first.Attrs[lineage.AttrSourceTime], lineage.AttrRunning, first.Attrs[datasets.AttrRunning])
	if n.Declared {
		n.Label += lineage.DeclaredSuffix
	}
}

// markDeclared marks the edges of the steps that are only declared.
func markDeclared(v *rules.View, g *lineage.Graph) {
	declared := map[string]bool{}
	for i := range g.Nodes {
		n := &g.Nodes[i]
		if n.Kind == lineage.Group && n.Type == string(lineage.Step) && len(n.Members) > 0 {
			list, _ := work.GetList(v, n.Members[0])
			k, _ := work.GetClaim(v, list.Claim)
			n.Declared = work.ProvenanceOf(v, k.Need).Attrs[datasets.AttrDeclared] != ""
		}
		if n.Declared {
			declared[n.ID] = true
		}
	}
	for i := 0; i < len(g.Edges) && len(declared) > 0; i++ {
		e := &g.Edges[i]
		e.Declared = declared[e.To] || declared[e.Step] || e.Kind == lineage.Writes && declared[e.From]
	}
}

// datasetCalled returns the dataset that a reference names, unless it names something else first.
func datasetCalled(v *rules.View, ref string) (datasets.Dataset, bool) {
	d, newest, _ := records.FindDataset(v, ref) // FindArtifacts tells of a name that is ambiguous
	if _, isPath := paths.HeadOf(v, ref); newest == "" || isPath || state.Seq(records.CleanID(ref)) != 0 && exists(v, records.CleanID(ref)) {
		return "", false
	}
	return d, true
}

func exists(v *rules.View, id string) bool {
	_, need := work.Needs.Get(v.State, state.ID(id))
	_, artifact := work.Artifacts.Get(v.State, state.ID(id))
	_, list := work.GetList(v, id)
	return need || artifact || list
}

// versionsOf is nodesOf, but for a dataset's name it gives every version and not only the newest.
func versionsOf(v *rules.View, ref string) ([]string, error) {
	if d, ok := datasetCalled(v, ref); ok {
		return slices.Collect(d.History(v)), nil
	}
	return nodesOf(v, ref)
}

// aroundDataset turns a selection by path around a dataset into one of all the versions of the datasets
// above and below it. Those join where single versions may not, as when jobs ran at the same time.
func aroundDataset(v *rules.View, sel lineage.Selection, d datasets.Dataset) lineage.Selection {
	up, down := lineage.All, lineage.All
	if sel.Up != nil || sel.Down != nil {
		up, down = *cmp.Or(sel.Up, new(0)), *cmp.Or(sel.Down, new(0))
	}
	parents := func(id string) []string {
		a, _ := work.GetArtifact(v, id)
		return work.ParentsOf(v, a)
	}
	reader := datasets.NewReader(v)
	above := spread(reader, d, up, parents)
	below := spread(reader, d, down, func(id string) []string { return work.ChildrenOf(v, id) })
	sel.Focus, sel.Up, sel.Down = records.Distinct(append(above, below...)), new(0), new(0)
	return sel
}

// spread walks some steps from a dataset's versions, and takes in all the versions of each one it meets.
func spread(r datasets.Reader, d datasets.Dataset, steps int, next func(id string) []string) []string {
	found := slices.Collect(d.History(r.View))
	seen, taken := map[string]bool{}, map[datasets.Dataset]bool{d: true}
	for _, id := range found {
		seen[id] = true
	}
	for start := 0; start < len(found) && steps != 0; steps-- {
		layer := found[start:]
		start = len(found)
		for _, from := range layer {
			met := next(from)
			for i := 0; i < len(met); i++ {
				a, _ := work.GetArtifact(r.View, met[i])
				if seen[a.ID] || r.Withdrawn(a) {
					continue
				}
				seen[a.ID], found = true, append(found, a.ID)
				if name, isVersion := datasets.NameOf(a.ArtifactSubmitted); isVersion && !taken[datasets.Of(r.View, name)] {
					taken[datasets.Of(r.View, name)] = true
					met = slices.AppendSeq(met, datasets.Of(r.View, name).History(r.View))
				}
			}
		}
	}
	return found
}

// focusOnDataset points a graph that aroundDataset selected at the dataset itself.
func focusOnDataset(g *lineage.Graph, title foreign.Name) {
	g.Focus, g.Title = nil, "Lineage of "+title.Name+", by path"
	for _, n := range g.Nodes {
		if n.Path == title.Path() {
			g.Focus = append(g.Focus, n.ID)
		}
	}
}

// parentsFirst orders edges so that all those into a node come before any out of it. The order of the
// chain does that too, but for parents that were linked late.
func parentsFirst(edges []lineage.Edge) []lineage.Edge {
	into := map[string][]lineage.Edge{}
	for _, e := range edges {
		into[e.To] = append(into[e.To], e)
	}
	ordered := make([]lineage.Edge, 0, len(edges))
	var place func(id string)
	place = func(id string) {
		own := into[id]
		delete(into, id)
		for _, e := range own {
			place(e.From)
		}
		ordered = append(ordered, own...)
	}
	for _, e := range edges {
		place(e.To)
	}
	return ordered
}
