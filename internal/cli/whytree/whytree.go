// Package whytree writes the ancestry of a graph's focus as a tree of text.
package whytree

import (
	"fmt"
	"slices"

	"github.com/record/record/internal/text/termtext"
	"github.com/record/record/lineage"
)

// maxDepth is where a branch breaks off to go on further down, so that lines stay short.
const maxDepth = 12

const accepted = "accepted"

type tree struct {
	nodes   map[string]*lineage.Node
	in, out map[string][]lineage.Edge
	told    map[string]bool
	command func(recipe string) Command
	later   []branch // branches that broke off
	lines   []string
}

// A branch is something that a node came from, and how if not as a parent.
type branch struct {
	how  string
	ids  []string
	pile string // what to call them, if there are several
}

// A Command is what a step ran.
type Command struct {
	Line     string
	Withheld int // variables that did not come with it
}

// Lines returns a tree for each node of the focus, the newest first. A node that is reached twice
// is told once. The graph should hold every submission for its needs. command returns the command
// that an artifact describes, or nothing if it cannot be read.
func Lines(g *lineage.Graph, command func(recipe string) Command) []string {
	t := newTree(g)
	t.command = command
	for _, b := range slices.Backward(t.piles(g.Focus, false)) {
		t.root(b)
	}
	for i := 0; i < len(t.later); i++ {
		t.root(t.later[i])
	}
	return t.lines
}

// Results returns the accepted artifacts of a need, and nothing for any other node.
func Results(g *lineage.Graph, need string) (ids []string) {
	t := newTree(g)
	for _, e := range t.out[need] {
		if e.Kind == lineage.Result && t.nodes[e.To].Status == accepted {
			ids = append(ids, e.To)
		}
	}
	return ids
}

func newTree(g *lineage.Graph) *tree {
	t := &tree{nodes: map[string]*lineage.Node{}, in: map[string][]lineage.Edge{}, out: map[string][]lineage.Edge{}, told: map[string]bool{}}
	for i := range g.Nodes {
		t.nodes[g.Nodes[i].ID] = &g.Nodes[i]
	}
	for _, e := range g.Edges {
		if e.Step == "" {
			t.in[e.To], t.out[e.From] = append(t.in[e.To], e), append(t.out[e.From], e)
		}
	}
	return t
}

func (t *tree) root(b branch) {
	if t.allTold(b.ids) {
		return
	}
	if len(t.lines) > 0 {
		t.lines = append(t.lines, "")
	}
	t.tell(b, "", "", 0)
}

func (t *tree) allTold(ids []string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool { return !t.told[id] })
}

func (t *tree) tell(b branch, first, rest string, depth int) {
	n := t.nodes[b.ids[0]]
	name := first + b.how + n.ID + " " + termtext.Clip(n.Label, 70)
	if len(b.ids) > 1 {
		name = first + b.how + b.pile
	}
	switch {
	case t.allTold(b.ids):
		t.lines = append(t.lines, name+" (see above)")
		return
	case depth == maxDepth:
		t.lines, t.later = append(t.lines, name+" (continued below)"), append(t.later, branch{ids: b.ids, pile: b.pile})
		return
	}
	var notes []string
	if len(b.ids) > 1 {
		t.lines, notes = append(t.lines, name+t.pileStanding(b.ids)), t.pileNotes(b.ids)
	} else {
		t.lines = append(t.lines, fmt.Sprintf("%s [%s] by %s, %s", name, standing(n), by(n), moment(n.Time)))
		notes = t.notes(n)
	}
	branches := t.branches(b.ids)
	stem := "│  "
	if len(branches) == 0 {
		stem = "   "
	}
	for _, note := range notes {
		t.lines = append(t.lines, rest+stem+note)
	}
	for i, b := range branches {
		if i < len(branches)-1 {
			t.tell(b, rest+"├─ ", rest+"│  ", depth+1)
		} else {
			t.tell(b, rest+"└─ ", rest+"   ", depth+1)
		}
	}
}

// branches lists the parents of some nodes, and then whatever else led to them or to their needs.
// It marks the nodes and their steps as told.
func (t *tree) branches(ids []string) []branch {
	var parents []string
	var others []lineage.Edge
	covered, needs := map[string]bool{}, map[string]bool{}
	for _, id := range ids {
		n := t.nodes[id]
		for _, from := range []string{n.Step, n.ID} {
			if t.told[from] {
				continue
			}
			t.told[from] = true
			for _, e := range t.in[from] {
				if e.Kind != lineage.Derives && e.Kind != lineage.Reads {
					others = append(others, e)
				} else if !covered[e.From] {
					parents = append(parents, e.From)
					covered[e.From], covered[t.nodes[e.From].Need] = true, true
				}
			}
		}
		if !needs[n.Need] {
			needs[n.Need], others = true, append(others, t.in[n.Need]...)
		}
	}
	branches := t.piles(parents, true)
	how := map[lineage.EdgeKind]string{lineage.Graft: "graft of ", lineage.Exposes: "exposed by ", lineage.After: "waited for "}
	for _, e := range others {
		if how[e.Kind] != "" && !covered[e.From] {
			covered[e.From], branches = true, append(branches, branch{how: how[e.Kind], ids: []string{e.From}})
		}
	}
	return branches
}
