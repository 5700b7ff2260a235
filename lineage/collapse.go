package lineage

import (
	"cmp"
	"slices"
	"strconv"
)

const maxMembers = 100

// mixed is the status of a group whose members differ.
const mixed = "mixed"

type groupKey struct {
	kind NodeKind
	name string
	made string // a step's first output, which tells steps of one name apart
}

// dissolvesSteps reports whether a collapse joins groups directly where a step stood between them.
func (c Collapse) dissolvesSteps() bool { return c != "" && c != ByPath }

// groupOf returns the group that a node is folded into, if any.
func (g *gatherer) groupOf(n *Node) (key groupKey, folds bool, err error) {
	switch {
	case g.sel.Collapse != ByPath:
		return g.sel.Collapse.key(n), g.sel.Collapse != "", nil
	case n.Kind != Step:
		return groupKey{kind: Artifact, name: n.Path}, n.Path != "", nil
	}
	outputs, err := g.src.Out(n.ID)
	var first Node
	if err == nil && len(outputs) > 0 {
		first, err = g.src.Node(outputs[0].To)
	}
	return groupKey{Step, n.Label, first.Path}, first.Path != "", err
}

func (c Collapse) key(n *Node) groupKey {
	switch {
	case c == ByType:
		return groupKey{kind: n.Kind, name: n.Type}
	case c == ByActor:
		return groupKey{name: n.By()}
	case n.Kind == Need:
		return groupKey{name: n.ID}
	}
	return groupKey{name: cmp.Or(n.Need, n.ID)}
}

// fold adds a node to its group and returns the group's place.
func (g *gatherer) fold(n *Node, key groupKey) int {
	at, ok := g.groups[key]
	if !ok {
		at = len(g.graph.Nodes)
		g.groups[key] = at
		g.graph.Nodes = append(g.graph.Nodes, Node{
			Kind: Group, Type: string(key.kind), Status: n.Status, Seq: n.Seq,
			Label:    cmp.Or(key.name, "(no "+string(g.sel.Collapse)+")"),
			Statuses: map[string]int{},
		})
	}
	group := &g.graph.Nodes[at]
	group.Seq = min(group.Seq, n.Seq)
	group.tallyIn(n)
	if g.sel.Collapse == ByPath {
		if group.Path, group.Namespace = n.Path, n.Namespace; n.Namespace != "" {
			group.Label = n.Label
		}
	}
	g.members.add(at, n)
	if g.sel.Collapse == ByNeed && n.Kind == Need {
		group.Label, group.Status, group.Need = n.Label, n.Status, n.ID
	} else if group.Need == "" && group.Status != n.Status {
		group.Status = mixed
	}
	return at
}

// tallyIn counts a node, or all the members of a group, into a group.
func (n *Node) tallyIn(member *Node) {
	n.Count += max(member.Count, 1)
	if member.Count == 0 {
		n.Statuses[member.Status]++
	}
	for status, members := range member.Statuses {
		n.Statuses[status] += members
	}
	for mark, members := range member.marked() {
		if n.Marked == nil {
			n.Marked = map[string]int{}
		}
		n.Marked[mark] += members
	}
	n.InputsChanged = n.InputsChanged || member.InputsChanged
	n.Marks = Marks{
		Vetoed: n.Vetoed || member.Vetoed, Tainted: n.Tainted || member.Tainted, Disputed: n.Disputed || member.Disputed,
		Contested: n.Contested || member.Contested, Held: n.Held || member.Held, Redacted: n.Redacted || member.Redacted, Pruned: n.Marked["pruned"] == n.Count,
	}
}

// marked says how many of the nodes that n stands for have each mark.
func (n *Node) marked() map[string]int {
	if n.Marked != nil || n.Marks == (Marks{}) {
		return n.Marked
	}
	marked := map[string]int{}
	for _, mark := range n.Names() {
		marked[mark] = max(n.Count, 1)
	}
	return marked
}

// nameGroups gives the groups their members, and ids that count up from the oldest.
func (g *gatherer) nameGroups() {
	var order []*Node
	for i := range g.graph.Nodes {
		group := &g.graph.Nodes[i]
		for _, m := range g.members[i] {
			group.Members = append(group.Members, m.id)
		}
		if len(g.members[i]) > 0 {
			order = append(order, group)
		}
	}
	slices.SortStableFunc(order, func(a, b *Node) int { return cmp.Compare(a.Seq, b.Seq) })
	for i, group := range order {
		group.ID = "group" + strconv.Itoa(i+1)
	}
}

type member struct {
	seq uint64
	id  string
}

// oldestMembers holds each group's oldest members, in order, by the group's place.
type oldestMembers map[int][]member

func (o oldestMembers) add(group int, n *Node) {
	list := o[group]
	at, _ := slices.BinarySearchFunc(list, n.Seq, func(m member, seq uint64) int { return cmp.Compare(m.seq, seq) })
	if at < maxMembers {
		list = slices.Insert(list, at, member{n.Seq, n.ID})
		o[group] = list[:min(len(list), maxMembers)]
	}
}
