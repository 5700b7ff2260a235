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
}

func (c Collapse) key(n *Node) groupKey {
	switch {
	case c == ByType:
		return groupKey{n.Kind, n.Type}
	case c == ByActor:
		return groupKey{name: n.By()}
	case n.Kind == Need:
		return groupKey{name: n.ID}
	}
	return groupKey{name: cmp.Or(n.Need, n.ID)}
}

// fold adds a node to its group and returns the group's place.
func (g *gatherer) fold(n *Node) int {
	key := g.sel.Collapse.key(n)
	at, ok := g.groups[key]
	if !ok {
		at = len(g.graph.Nodes)
		g.groups[key] = at
		g.graph.Nodes = append(g.graph.Nodes, Node{
			Kind: Group, Type: string(key.kind), Status: n.Status, Seq: n.Seq,
			Label:    cmp.Or(key.name, "(no "+string(g.sel.Collapse)+")"),
			Statuses: map[string]int{}, Marks: Marks{Pruned: true},
		})
	}
	group := &g.graph.Nodes[at]
	group.Seq = min(group.Seq, n.Seq)
	group.Count++
	group.Statuses[n.Status]++
	group.Marks = Marks{
		Vetoed: group.Vetoed || n.Vetoed, Tainted: group.Tainted || n.Tainted, Disputed: group.Disputed || n.Disputed,
		Contested: group.Contested || n.Contested, Redacted: group.Redacted || n.Redacted, Pruned: group.Pruned && n.Pruned,
	}
	g.members.add(at, n)
	if g.sel.Collapse == ByNeed && n.Kind == Need {
		group.Label, group.Status, group.Need = n.Label, n.Status, n.ID
	} else if group.Need == "" && group.Status != n.Status {
		group.Status = mixed
	}
	return at
}

// nameGroups gives the groups their members, and ids that count up from the oldest.
func (g *gatherer) nameGroups() {
	order := make([]*Node, len(g.graph.Nodes))
	for i := range order {
		order[i] = &g.graph.Nodes[i]
		for _, m := range g.members[i] {
			order[i].Members = append(order[i].Members, m.id)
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
