package lineage

import "slices"

// A Version identifies one record of a path.
type Version struct{ ID, Digest string }

// A versionCount tells of the older versions that a box stands before.
type versionCount struct {
	count  int
	marked map[string]int
}

func (c *versionCount) add(count int, marked map[string]int) {
	c.count += count
	for mark, n := range marked {
		if c.marked == nil {
			c.marked = map[string]int{}
		}
		c.marked[mark] += n
	}
}

// currentOf returns, for each box, that of the version which is drawn for it. Work under a posted
// need replaces only that need's, and work that does not stand replaces nothing.
func (f *figure) currentOf(current map[string]Version) []int {
	type lineOfVersions struct{ path, need string }
	keyOf := func(b *box) (lineOfVersions, bool) {
		if !b.is(Artifact) || b.Path == "" || b.Status != accepted && b.Status != "partial" {
			return lineOfVersions{}, false
		}
		if b.Implicit {
			return lineOfVersions{path: b.Path}, true
		}
		return lineOfVersions{b.Path, b.Need}, true
	}
	merit := func(b *box) []uint64 {
		now := current[b.Path]
		return []uint64{oneIf(now.ID == b.ID), oneIf(now.Digest != "" && now.Digest == b.Digest), oneIf(b.focus), b.Seq}
	}
	best := map[lineOfVersions]int{}
	for i, b := range f.boxes {
		if key, ok := keyOf(b); ok {
			if other, seen := best[key]; !seen || slices.Compare(merit(b), merit(f.boxes[other])) > 0 {
				best[key] = i
			}
		}
	}
	shown := make([]int, len(f.boxes))
	for i, b := range f.boxes {
		shown[i] = i
		if key, ok := keyOf(b); ok {
			now, known := current[b.Path]
			shown[i] = best[key]
			b.outdated = shown[i] != i || known && key.need == "" && now.ID != b.ID && now.Digest != b.Digest
		}
	}
	return shown
}

func oneIf(holds bool) uint64 {
	if holds {
		return 1
	}
	return 0
}

// sortOutVersions notes which versions are older. Unless all are wanted, it then leaves those out,
// with the runs that made nothing else.
func (f *figure) sortOutVersions(current map[string]Version, all bool) {
	shown := f.currentOf(current)
	for i, b := range f.boxes {
		if shown[i] == i {
			continue
		}
		if f.newer[b.ID] = f.boxes[shown[i]].ID; all || b.focus {
			shown[i] = i
		}
	}
	if all || len(f.newer) == 0 {
		return
	}
	inPlace := f.changedInPlace(shown)
	lastOutput, wasRead := map[int]int{}, make([]bool, len(f.boxes))
	for at := range f.arrows {
		a := &f.arrows[at]
		if wasRead[shown[a.from]] = true; a.kind == Writes {
			lastOutput[a.from] = shown[a.to]
		}
		if from := shown[a.from]; from != a.from {
			if !inPlace[a.from] && f.boxes[from].Digest != f.boxes[a.from].Digest && (a.kind == Reads || a.kind == Derives) {
				a.kind = outdatedRead
			}
			a.from = from
		}
		if inPlace[a.to] {
			a.to = shown[a.to]
		}
	}
	for i, b := range f.boxes {
		if shown[i] != i {
			f.older++
			f.boxes[shown[i]].older.add(1, b.marked())
			f.absorb(shown[i], i)
		}
	}
	f.relink()
	for i, b := range f.boxes {
		if output, ran := lastOutput[i]; ran && !b.focus && len(f.below(i, Writes)) == 0 {
			f.redirectNeeds(i, output)
			f.absorb(output, i)
		}
	}
	f.relink()
	for i, b := range f.boxes {
		if b.is(Artifact) && wasRead[i] && len(f.in[i])+len(f.out[i]) == 0 && b.unremarkable() && b.Attempts == nil && b.standsIn == "" {
			f.boxes[i], f.unused = nil, f.unused+1
		}
	}
}

// redirectNeeds hands the arrows between a step and other work to the step that made the current
// version of its output, or else to that version.
func (f *figure) redirectNeeds(step, output int) {
	heir := append(f.above(output, Writes), output)[0]
	for _, at := range f.out[step] {
		f.arrows[at].from = heir
	}
	for _, at := range f.in[step] {
		if f.arrows[at].kind == Exposes || f.arrows[at].kind == After {
			f.arrows[at].to = heir
		}
	}
}

// changedInPlace finds the older versions that the current one of their path was made from. The
// steps that wrote them are still part of its making.
func (f *figure) changedInPlace(shown []int) []bool {
	inPlace := make([]bool, len(f.boxes))
	readBy := map[int]map[int]int{} // by step: the older versions that it read, by the current one
	var walk func(version int)
	walk = func(version int) {
		for _, at := range f.in[version] {
			earlier := f.arrows[at].from
			if f.arrows[at].kind == Writes {
				if readBy[earlier] == nil {
					readBy[earlier] = f.olderInputs(earlier, shown)
				}
				input, read := readBy[earlier][shown[version]]
				if !read {
					continue
				}
				earlier = input
			} else if shown[earlier] == version && f.boxes[earlier].Digest != f.boxes[version].Digest {
				f.boxes[version].edited = true
			}
			if shown[earlier] == shown[version] && shown[earlier] != earlier && !inPlace[earlier] {
				inPlace[earlier] = true
				walk(earlier)
			}
		}
	}
	for i, b := range f.boxes {
		if b.is(Artifact) && b.Path != "" && shown[i] == i {
			walk(i)
		}
	}
	return inPlace
}

func (f *figure) olderInputs(step int, shown []int) map[int]int {
	inputs := map[int]int{}
	for _, input := range f.above(step, Reads) {
		if shown[input] != input {
			inputs[shown[input]] = input
		}
	}
	return inputs
}
