package lineage

import "slices"

// A need that exposed more needs than this has arrows only to those that start the work.
const fewExposed = 4

// thinArrows leaves out the arrows that others make plain.
func (f *figure) thinArrows() {
	needless := make([]bool, len(f.arrows))
	for i, b := range f.boxes {
		switch {
		case b == nil:
		case b.Kind == Artifact && lookOf(b.Status).lost:
			f.thinFailure(i, needless)
		case b.Kind == Need || b.Kind == Step:
			f.thinExposed(i, needless)
		}
	}
	if !slices.Contains(needless, true) {
		return
	}
	for at := range f.arrows {
		if needless[at] {
			f.arrows[at].to = f.arrows[at].from
		}
	}
	f.relink()
}

// thinFailure drops the arrow from a failure's parent, if that parent leads to it through its need.
func (f *figure) thinFailure(failure int, needless []bool) {
	for _, need := range f.above(failure, Result) {
		exposers := f.above(need, Exposes)
		for _, at := range f.in[failure] {
			if a := f.arrows[at]; a.kind == Derives && slices.Contains(exposers, a.from) {
				needless[at] = true
			}
		}
	}
}

// thinExposed drops the arrows from the parent of many jobs to those that follow from another of them.
func (f *figure) thinExposed(parent int, needless []bool) {
	children, needs := f.below(parent, Exposes), 0
	for _, child := range children {
		needs += max(f.boxes[child].Count, 1)
	}
	if needs <= fewExposed {
		return
	}
	childOf := map[int]int{}
	for _, child := range children {
		for _, part := range append(f.below(child, Result, Writes), child) {
			childOf[part] = child
		}
	}
	for _, at := range f.out[parent] {
		child := f.arrows[at].to
		if f.arrows[at].kind != Exposes {
			continue
		}
		for _, part := range append(f.below(child, Result), child) {
			for _, input := range f.above(part, Derives, Reads, After) {
				if sibling, ok := childOf[input]; ok && f.boxes[sibling].Seq < f.boxes[child].Seq {
					needless[at], f.boxes[parent].exposed = true, count(needs, f.boxes[child].noun())
				}
			}
		}
	}
}
