// Package whytree writes the ancestry of a graph's focus as a tree of text.
package whytree

import (
	"fmt"
	"slices"
	"strings"
	"time"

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
	later   []string // branches that broke off
	lines   []string
}

// A branch is something that a node came from, and how if not as a parent.
type branch struct{ how, id string }

// Lines returns a tree for each node of the focus, the newest first. A node that is reached twice
// is told once. The graph should hold every submission for its needs.
func Lines(g *lineage.Graph) []string {
	t := newTree(g)
	for _, id := range slices.Backward(g.Focus) {
		t.root(id)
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
		t.in[e.To], t.out[e.From] = append(t.in[e.To], e), append(t.out[e.From], e)
	}
	return t
}

func (t *tree) root(id string) {
	if t.told[id] {
		return
	}
	if len(t.lines) > 0 {
		t.lines = append(t.lines, "")
	}
	t.tell(branch{id: id}, "", "", 0)
}

func (t *tree) tell(b branch, first, rest string, depth int) {
	n := t.nodes[b.id]
	name := first + b.how + n.ID + " " + termtext.Clip(n.Label, 70)
	switch {
	case t.told[n.ID]:
		t.lines = append(t.lines, name+" (see above)")
		return
	case depth == maxDepth:
		t.lines, t.later = append(t.lines, name+" (continued below)"), append(t.later, n.ID)
		return
	}
	t.lines = append(t.lines, fmt.Sprintf("%s [%s] by %s, %s", name, standing(n), by(n), n.Time.UTC().Format(time.RFC3339)))

	branches, notes := t.branches(n), t.notes(n)
	t.told[n.ID] = true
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

// branches lists a node's parents, and then whatever else led to it or to its need.
func (t *tree) branches(n *lineage.Node) (branches []branch) {
	covered := map[string]bool{}
	for _, e := range t.in[n.ID] {
		if e.Kind == lineage.Derives {
			branches = append(branches, branch{id: e.From})
			covered[e.From], covered[t.nodes[e.From].Need] = true, true
		}
	}
	how := map[lineage.EdgeKind]string{lineage.Graft: "graft of ", lineage.Exposes: "exposed by ", lineage.After: "waited for "}
	for _, e := range slices.Concat(t.in[n.ID], t.in[n.Need]) {
		if how[e.Kind] != "" && !covered[e.From] {
			branches = append(branches, branch{how[e.Kind], e.From})
		}
	}
	return branches
}

// notes tells of a node's need and claim, and of the other attempts at that need the first time.
func (t *tree) notes(n *lineage.Node) (notes []string) {
	if n.Reason != "" {
		notes = append(notes, "reason: "+reason(n.Reason))
	}
	for _, r := range n.Remarks {
		note := withReason(r.Mark+" by "+r.Actor, r.Reason)
		if r.Source != "" {
			note += " (source: " + reason(r.Source) + ")"
		}
		notes = append(notes, note)
	}
	need, cut := n, n.CutUp
	if n.Kind == lineage.Artifact {
		need = t.nodes[n.Need]
		notes = append(notes, fmt.Sprintf("for %s %s [%s], under claim %s", need.ID, termtext.Clip(need.Label, 70), need.Status, n.Claim))
		if command := n.Attrs["command"]; command != "" {
			notes = append(notes, "made by a command; to see it: record cat "+termtext.Clip(command, 20))
		}
		if cut == 0 {
			cut = need.CutUp
		}
	}
	if key := "attempts at " + need.ID; !t.told[key] {
		t.told[key] = true
		notes = append(notes, t.otherAttempts(need, n)...)
	}
	if cut > 0 {
		notes = append(notes, fmt.Sprintf("… and %d further back, beyond --up", cut))
	}
	return notes
}

func (t *tree) otherAttempts(need, own *lineage.Node) (notes []string) {
	for _, a := range need.Attempts {
		notes = append(notes, withReason(fmt.Sprintf("✗ claim %s [%s] by %s", a.Claim, a.Status, a.Actor), a.Reason))
	}
	for _, e := range t.out[need.ID] {
		other := t.nodes[e.To]
		if e.Kind != lineage.Result || other.Claim == own.Claim && other.Status == own.Status {
			continue
		}
		sign := "✗"
		if slices.Contains([]string{accepted, "partial", "pending", "held"}, other.Status) {
			sign = "·"
		}
		attempt := fmt.Sprintf("%s %s %s [%s] by %s, under claim %s", sign, other.ID, termtext.Clip(other.Label, 40), standing(other), other.By(), other.Claim)
		notes = append(notes, withReason(attempt, other.Reason))
	}
	return notes
}

func by(n *lineage.Node) string {
	if n.Agent == "" {
		return n.Actor
	}
	return termtext.Clip(n.Agent, 60) + ", imported by " + n.Actor
}

func standing(n *lineage.Node) string {
	return strings.Join(append([]string{n.Status}, n.Names()...), ", ")
}

func reason(text string) string { return termtext.Clip(strings.Join(strings.Fields(text), " "), 160) }

func withReason(text, why string) string {
	if why == "" {
		return text
	}
	return text + ": " + reason(why)
}
