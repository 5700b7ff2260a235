package lineage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// MaxNodes is the most nodes that [Select] returns, counted after any collapse.
const MaxNodes = 200_000

// A selection may have this many edges for each node of its limit, as nodes alone do not bound the work.
const edgesPerNode = 10

// All is the number of steps that sets no limit.
const All = -1

// Collapse names what a selection's nodes are folded by.
type Collapse string

// The ways to fold a graph.
const (
	ByType  Collapse = "type"  // artifacts of one type, and needs of one kind
	ByNeed  Collapse = "need"  // a need with everything submitted for it
	ByActor Collapse = "actor" // everything that one actor posted or submitted
	ByPath  Collapse = "path"  // the versions of one path, and the runs of one step; other nodes stay
)

// A Selection names part of a graph. The zero value is all of it.
type Selection struct {
	// Focus holds the nodes whose ancestors and descendants are wanted. Each selected artifact
	// brings its need and its step along.
	Focus []string `json:"focus,omitempty"`
	// Up and Down are how many edges to follow from the focus, or [All]. With neither set, both
	// are All. With one set, the other is 0. From an output to its step's inputs is one edge.
	Up   *int `json:"up,omitzero"`
	Down *int `json:"down,omitzero"`
	// To asks for the paths between the focus and this node, whichever is older.
	To string `json:"to,omitempty"`
	// Attempts adds the other attempts at the selected needs: whatever was submitted for them,
	// but for the files that were accepted or failed together with a selected one.
	Attempts bool `json:"attempts,omitzero"`
	// Commands keeps the artifacts that only hold a command line.
	Commands bool `json:"commands,omitzero"`
	// Status keeps the nodes that have one of these statuses or marks, and the focus.
	Status []string `json:"status,omitempty"`
	// StepsOnly leaves out the derives edges that steps imply.
	StepsOnly bool `json:"steps_only,omitzero"`
	// ArtifactsOnly leaves needs out, and follows no path through one but the focus. It also leaves
	// out each step whose derives edges are all there.
	ArtifactsOnly bool     `json:"artifacts_only,omitzero"`
	Collapse      Collapse `json:"collapse,omitempty"`
	// LateLinks says that a node of the source may be older than its parents. A ledger sets it by itself.
	LateLinks bool `json:"late_links,omitzero"`
	// MaxNodes lowers the package's [MaxNodes], so that a graph too large for its purpose is refused early.
	// So is one with more than ten times as many edges.
	MaxNodes int `json:"max_nodes,omitzero"`
}

// Select reads a selection from a source. With a focus it reads the selected nodes and their
// edges, and what else was submitted for their needs. To also reads the later end's ancestors
// back to the time of the earlier one.
func Select(src Source, sel Selection) (*Graph, error) {
	if err := sel.check(); err != nil {
		return nil, err
	}
	g := newGatherer(src, sel)
	if len(sel.Focus) == 0 {
		if err := g.checkSize(); err != nil {
			return nil, err
		}
		for id, err := range src.IDs() {
			if err == nil {
				err = g.add(id)
			}
			if err != nil {
				return nil, err
			}
		}
	} else if err := g.addAroundFocus(); err != nil {
		return nil, err
	}
	graph, err := g.finish()
	if err != nil {
		return nil, err
	}
	if len(sel.Status) > 0 {
		if err := g.checkStatusWords(); err != nil {
			return nil, err
		}
	}
	if !sel.StepsOnly {
		graph.spellOut(min(MaxImpliedEdges, edgesPerNode*sel.limit()-len(graph.Edges)), sel.ArtifactsOnly)
	}
	graph.Title = sel.title()
	return graph, nil
}

func (s Selection) check() error {
	limited := s.Up != nil || s.Down != nil
	up, down := s.steps()
	switch {
	case len(s.Focus) == 0 && (limited || s.To != ""):
		return invalid("--up, --down and --to start from a node: name one by its id, digest or file")
	case s.To != "" && len(s.Focus) > 1:
		return invalid("--to joins two nodes, and the first could be any of %s; name one by its id", strings.Join(s.Focus, ", "))
	case s.To != "" && limited:
		return invalid("--to selects whole paths, so it does not go with --up or --down")
	case up < All || down < All:
		return invalid("--up and --down take a number of steps, 0 or more, or all")
	case s.MaxNodes < 0:
		return invalid("a limit cannot be below zero")
	case !slices.Contains([]Collapse{"", ByType, ByNeed, ByActor, ByPath}, s.Collapse):
		return invalid("cannot collapse by %q: use type, need, actor or path", s.Collapse)
	}
	return nil
}

func (s Selection) limit() int { return min(cmp.Or(s.MaxNodes, MaxNodes), MaxNodes) }

func (s Selection) steps() (up, down int) {
	if s.Up == nil && s.Down == nil {
		return All, All
	}
	if s.Up != nil {
		up = *s.Up
	}
	if s.Down != nil {
		down = *s.Down
	}
	return up, down
}

func (s Selection) wantsStatus(n *Node) bool {
	return len(s.Status) == 0 || slices.ContainsFunc(s.Status, func(word string) bool {
		return word == n.Status || slices.Contains(n.Names(), word)
	})
}

func (s Selection) title() string {
	parts := []string{"Lineage"}
	if s.To != "" {
		parts[0] = fmt.Sprintf("Paths between %s and %s", s.Focus[0], s.To)
	} else if len(s.Focus) > 0 {
		parts[0] = "Lineage of " + clip(strings.Join(s.Focus, ", "), 60)
	}
	if len(s.Status) > 0 {
		parts = append(parts, "only "+strings.Join(s.Status, " or "))
	}
	if s.Collapse != "" {
		parts = append(parts, "by "+string(s.Collapse))
	}
	return strings.Join(parts, ", ")
}
