package lineage

import (
	"cmp"
	"encoding/binary"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/record/record/internal/text/pathfold"
)

// A foldDepth says how readily boxes are folded.
type foldDepth struct {
	few   int // a folder with more files than this in one role is one box
	most  int // with more boxes than this in one role, files of different folders are folded too
	steps int // this many steps of one shape are one box
	needs int // and so are this many needs
	// loose folds what has one shape whatever it is called.
	loose bool
	// terse leaves out makers and types, and bare also each fulfilled need that has one result.
	terse, bare bool
}

// foldDepths starts with the default. The others are for pictures that must fit a width.
var foldDepths = []foldDepth{
	{few: 3, most: 8, steps: 4, needs: 8},
	{few: 3, most: 8, steps: 4, needs: 8, terse: true},
	{few: 2, most: 6, steps: 3, needs: 3, terse: true, bare: true},
	{few: 2, most: 3, steps: 3, needs: 3, terse: true, bare: true, loose: true},
	{few: 1, most: 1, steps: 2, needs: 2, terse: true, bare: true, loose: true},
}

const noBox = -1

// A folding sorts a figure's boxes into classes, each of which becomes one box. First come the
// makers, which are steps, needs, and artifacts that have parents but neither of those. They are
// alike if they make like things from like things. Files are then alike if they have the same role:
// one class of makers made them, and the same classes use them.
type folding struct {
	*figure
	foldDepth
	maker  []int // by box: its maker, itself, or noBox for a source
	class  []int // by box: the first of its class
	member map[int][]int
	name   map[int]string // of the classes of files
	pinned bool           // the focus is small enough to stay out of classes
}

func (f *figure) fold(depth foldDepth) {
	d := folding{
		figure: f, foldDepth: depth, maker: make([]int, len(f.boxes)), class: make([]int, len(f.boxes)),
		member: map[int][]int{}, name: map[int]string{}, pinned: len(f.graph.Focus) <= depth.few,
	}
	for i, b := range f.boxes {
		if d.class[i], d.maker[i] = i, i; b.is(Artifact) {
			if makers := f.above(i, Writes, Result); len(makers) > 0 {
				d.maker[i] = makers[0]
			} else if len(f.in[i]) == 0 {
				d.maker[i] = noBox
			}
		}
	}
	d.foldRuns()
	inputs := d.inputsOfMakers()
	for _, makers := range d.generations(inputs) {
		if len(makers) >= depth.steps {
			d.foldMakers(makers, inputs)
		}
	}
	d.foldChecks()
	d.foldFiles()
	d.merge()
}

func (d *folding) mayFold(i int) bool {
	b := d.boxes[i]
	return b != nil && b.Kind != Group && (!b.focus || !d.pinned) && !d.folded(i)
}

func (d *folding) folded(i int) bool { return d.member[d.class[i]] != nil }

func (d *folding) join(members []int) {
	for _, i := range members {
		d.class[i] = members[0]
	}
	d.member[members[0]] = members
}

// inputsOfMakers counts the parents of what a maker made among its inputs.
func (d *folding) inputsOfMakers() [][]int {
	inputs := make([][]int, len(d.boxes))
	for _, a := range d.arrows {
		if maker := d.maker[a.to]; maker != a.from && maker != d.maker[a.from] {
			inputs[maker] = append(inputs[maker], a.from)
		}
	}
	return inputs
}

// generations sorts the makers so that each comes after the makers of its inputs.
func (d *folding) generations(inputs [][]int) (generations [][]int) {
	depths := make([]int, len(d.boxes))
	var depthOf func(i int) int
	depthOf = func(i int) int {
		if depths[i] == 0 {
			depths[i] = 1 // which also ends a cycle
			depth := 1
			for _, input := range inputs[i] {
				if maker := d.maker[input]; maker != noBox {
					depth = max(depth, depthOf(maker)+1)
				}
			}
			depths[i] = depth
		}
		return depths[i]
	}
	for i := range d.boxes {
		if d.maker[i] == i && d.mayFold(i) {
			for len(generations) < depthOf(i) {
				generations = append(generations, nil)
			}
			generations[depths[i]-1] = append(generations[depths[i]-1], i)
		}
	}
	return generations
}

// sortInto returns the boxes that share a key, in the order in which the keys first occur.
func sortInto(boxes []int, keyOf func(i int) string) (piles [][]int) {
	place := map[string]int{}
	for _, i := range boxes {
		key := keyOf(i)
		if _, seen := place[key]; !seen {
			place[key], piles = len(piles), append(piles, nil)
		}
		piles[place[key]] = append(piles[place[key]], i)
	}
	return piles
}

func (d *folding) foldMakers(makers []int, inputs [][]int) {
	for _, shaped := range sortInto(makers, func(i int) string { return d.shape(i, inputs[i]) }) {
		if len(shaped) < d.steps {
			continue
		}
		likenesses, least := d.likenesses(shaped[0])
		for _, likeness := range likenesses {
			for _, alike := range sortInto(shaped, likeness) {
				if len(alike) >= least {
					d.join(alike)
				}
			}
			shaped = slices.DeleteFunc(shaped, d.folded)
		}
	}
}

// shape describes a maker by what it is, and by the sorts of thing that it uses and makes.
func (d *folding) shape(i int, inputs []int) string {
	b := d.boxes[i]
	var parts []string
	for _, input := range inputs {
		switch maker := d.maker[input]; {
		case maker != noBox:
			parts = append(parts, "<"+numbers(d.class[maker]))
		case isScript(d.boxes[input].file()):
			parts = append(parts, "<"+numbers(input))
		default:
			parts = append(parts, "<"+ending(d.boxes[input]))
		}
	}
	for _, output := range d.below(i, Writes, Result) {
		parts = append(parts, ">"+d.boxes[output].Status+ending(d.boxes[output]))
	}
	slices.Sort(parts)
	return strings.Join(append(slices.Compact(parts), string(b.Kind), b.Status, b.Type, b.command), "\x00")
}

// ending is a file's extension. A name such as schema.table has none.
func ending(b *box) string {
	if ext := path.Ext(b.file()); len(ext) <= 5 && b.Agent == "" {
		return withoutDigits(ext)
	}
	return ""
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "#")
}

// numbers spells a set of numbers as a key.
func numbers(set ...int) string {
	slices.Sort(set)
	var key []byte
	for _, n := range slices.Compact(set) {
		key = binary.AppendVarint(key, int64(n))
	}
	return string(key)
}

// likenesses returns the ways in which makers of one shape may resemble each other, closest first,
// and how many must do so.
func (d *folding) likenesses(sample int) (ways []func(i int) string, least int) {
	b := d.boxes[sample]
	if b.Kind == Need {
		ways = append(ways, func(i int) string { return withoutDigits(d.boxes[i].Label) })
		least = d.needs
	} else {
		made := func(i int) string {
			if outputs := d.below(i, Writes); len(outputs) > 0 {
				return d.boxes[outputs[0]].file()
			}
			return d.boxes[i].file()
		}
		least = d.steps
		ways = append(ways,
			func(i int) string { return withoutDigits(made(i)) },
			func(i int) string { return path.Base(made(i)) },
			func(i int) string { return d.ownKeyIf(path.Dir(made(i)) == ".", i, path.Dir(made(i))) },
		)
	}
	if d.loose || strings.Contains(b.command, " ") {
		ways = append(ways, func(int) string { return "" })
	}
	return ways, least
}

// ownKeyIf returns a key that no other box has if a condition holds, and else the given one.
func (d *folding) ownKeyIf(alone bool, i int, key string) string {
	if alone {
		return "\x00" + d.boxes[i].ID
	}
	return key
}

// foldRuns joins the runs of one step on the same paths. Several are left if the step changes a
// file in place, or if a later run made only some of its outputs anew.
func (d *folding) foldRuns() {
	d.foldAlike(func(i int) bool { return d.boxes[i].Kind == Step }, func(i int) string {
		b := d.boxes[i]
		return strings.Join([]string{b.Label, b.Status, b.command, numbers(d.above(i)...)}, "\x00")
	})
}

// foldChecks joins imported jobs that ended well, read the same data and wrote none, such as the tests of one table.
func (d *folding) foldChecks() {
	d.foldAlike(func(i int) bool {
		b := d.boxes[i]
		passed := b.Kind == Need && b.Status == fulfilled || b.Kind == Step && b.Status == accepted
		return passed && b.Agent != "" && len(d.out[i]) == 0 && len(d.above(i, Derives, Reads)) > 0
	}, func(i int) string { return d.boxes[i].Status + numbers(d.above(i)...) })
}

func (d *folding) foldAlike(among func(i int) bool, keyOf func(i int) string) {
	var boxes []int
	for i := range d.boxes {
		if d.mayFold(i) && among(i) {
			boxes = append(boxes, i)
		}
	}
	for _, alike := range sortInto(boxes, keyOf) {
		if len(alike) > 1 {
			d.join(alike)
		}
	}
}

// neighbours returns the classes that make a file, and those that use it.
func (d *folding) neighbours(i int) (makers, users []int) {
	if maker := d.maker[i]; maker != i && maker != noBox {
		makers = []int{d.class[maker]}
	} else {
		for _, parent := range d.above(i) {
			makers = append(makers, d.class[parent])
		}
	}
	for _, user := range d.below(i) {
		users = append(users, d.class[d.maker[user]])
	}
	return makers, users
}

// roles sorts files by what made them, and then by what uses them. The outputs of many steps that
// are one box stay together if each goes its own way.
func (d *folding) roles(files []int) (roles [][]int) {
	for _, made := range sortInto(files, func(i int) string {
		makers, _ := d.neighbours(i)
		return d.boxes[i].Status + "\x00" + numbers(int(oneIf(d.boxes[i].outdated))) + numbers(makers...)
	}) {
		used := sortInto(made, func(i int) string {
			_, users := d.neighbours(i)
			return numbers(users...)
		})
		if maker := d.maker[made[0]]; maker != noBox && d.folded(maker) && len(used) > d.few {
			used = [][]int{made}
		}
		roles = append(roles, used...)
	}
	return roles
}

func (d *folding) foldFiles() {
	var files []int
	for i, b := range d.boxes {
		if b.is(Artifact) && d.mayFold(i) {
			files = append(files, i)
		}
	}
	for _, role := range d.roles(files) {
		if len(role) <= d.few {
			continue
		}
		names, most := make([]string, len(role)), d.most
		for at, i := range role {
			names[at] = d.boxes[i].file()
		}
		// Beside one box for many steps, a box for each file could not show which step it belongs to.
		if makers, users := d.neighbours(role[0]); slices.ContainsFunc(append(makers, users...), d.folded) {
			most = d.few
		}
		for _, pile := range pathfold.Fold(names, d.few, most) {
			if len(pile.Members) > 1 {
				for at, member := range pile.Members {
					pile.Members[at] = role[member]
				}
				d.join(pile.Members)
				d.name[pile.Members[0]] = pile.Name
			}
		}
	}
}

// merge puts one box in the place of each class.
func (d *folding) merge() {
	if len(d.member) == 0 {
		return
	}
	for first, members := range d.member {
		group := d.groupOf(members)
		for _, i := range members {
			d.boxes[i] = nil
		}
		d.boxes[first] = group
	}
	for at := range d.arrows {
		a := &d.arrows[at]
		a.from, a.to = d.class[a.from], d.class[a.to]
	}
	d.relink()
}

func (d *folding) groupOf(members []int) *box {
	first := d.boxes[members[0]]
	group := &box{command: first.command, madeUp: first.madeUp, outdated: first.outdated, Node: Node{
		ID: "group-" + first.ID, Kind: first.Kind, Status: first.Status, Seq: first.Seq, Type: first.Type,
		Actor: first.Actor, Agent: first.Agent, Path: first.Path, Namespace: first.Namespace, Statuses: map[string]int{},
	}}
	var names []string
	for _, i := range members {
		b := d.boxes[i]
		group.tallyIn(&b.Node)
		group.older.add(b.older.count, b.older.marked)
		group.Members, names = append(group.Members, b.ID), append(names, b.file())
		group.Attempts, group.Reproduced = append(group.Attempts, b.Attempts...), append(group.Reproduced, b.Reproduced[:min(len(b.Reproduced), 1)]...)
		group.CutUp, group.CutDown = max(group.CutUp, b.CutUp), max(group.CutDown, b.CutDown)
		group.focus, group.edited = group.focus || b.focus, group.edited || b.edited
		group.Reason = cmp.Or(group.Reason, b.Reason)
		if len(b.Remarks) > 0 && group.Remarks == nil {
			group.Remarks = []Remark{b.Remarks[0]}
			group.Remarks[0].Reason = path.Base(b.file()) + ": " + cmp.Or(b.Remarks[0].Reason, b.Remarks[0].Mark)
		}
		if b.By() != group.By() {
			group.Actor, group.Agent = "", ""
		}
	}
	if group.Label = d.name[members[0]]; group.Label == "" {
		group.Label = pathfold.Pattern(names)
	}
	if strings.Trim(group.Label, "*") == "" {
		group.Label = names[0] + ", …"
	}
	return group
}
