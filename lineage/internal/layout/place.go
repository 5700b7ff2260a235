package layout

import (
	"cmp"
	"math"
	"slices"
)

// place gives each cell its x, after Brandes and Köpf: four layouts, each of which lines cells up
// with a median neighbour above or below and pushes them left or right, and then their median.
func (l *layers) place() {
	if len(l.cells) == 0 {
		return
	}
	for _, next := range l.next {
		for v := range l.cells {
			slices.SortFunc(next.of(int32(v)), func(a, b int32) int { return cmp.Compare(l.cells[a].pos, l.cells[b].pos) })
		}
	}
	var layouts [4][]float64
	var low, high [4]float64
	narrowest := 0
	for i := range layouts {
		mirrored := i >= 2
		layouts[i] = l.compact(l.align(i%2, mirrored), mirrored)
		low[i], high[i] = slices.Min(layouts[i]), slices.Max(layouts[i])
		if high[i]-low[i] < high[narrowest]-low[narrowest] {
			narrowest = i
		}
	}
	l.x = make([]float64, len(l.cells))
	for v := range l.x {
		var xs [4]float64
		for i := range xs {
			if xs[i] = layouts[i][v] + low[narrowest] - low[i]; i >= 2 {
				xs[i] = layouts[i][v] + high[narrowest] - high[i]
			}
		}
		slices.Sort(xs[:])
		l.x[v] = (xs[1] + xs[2]) / 2
	}
}

// align joins cells into upright blocks that do not cross, and returns each cell's block. Lanes
// come first: no other pair may line up across one.
func (l *layers) align(side int, mirrored bool) []int32 {
	block := make([]int32, len(l.cells))
	for v := range block {
		block[v] = int32(v)
	}
	pos := func(v int32) int32 {
		if mirrored {
			return -l.cells[v].pos
		}
		return l.cells[v].pos
	}
	var nextLane []int32
	for _, row := range l.rowsFrom(side) {
		if mirrored {
			row = slices.Clone(row)
			slices.Reverse(row)
		}
		nextLane = append(nextLane[:0], row...)
		limit := int32(math.MaxInt32)
		for i, v := range slices.Backward(row) {
			nextLane[i] = limit
			if lane := l.cells[v].lane[side]; lane != none {
				limit = pos(lane)
			}
		}
		taken := int32(math.MinInt32)
		for i, v := range row {
			var medians [2]int32
			if lane := l.cells[v].lane[side]; lane != none {
				medians = [2]int32{lane, lane}
			} else if near := l.next[side].of(v); len(near) == 0 {
				continue
			} else if medians = [2]int32{near[(len(near)-1)/2], near[len(near)/2]}; mirrored {
				medians[0], medians[1] = medians[1], medians[0]
			}
			for _, w := range medians {
				if taken < pos(w) && pos(w) < nextLane[i] {
					block[v], taken = block[w], pos(w)
					break
				}
			}
		}
	}
	return block
}

// clearance is half the width that a cell claims in its rank.
func (l *layers) clearance(v int32) float64 {
	if l.isBox(v) {
		return (l.sizes[v].X + boxGap) / 2
	}
	return laneGap / 2
}

// compact pushes every block as far to one side as its neighbours allow, then lets each close up
// on the blocks that it holds back.
func (l *layers) compact(block []int32, mirrored bool) []float64 {
	// Each pair of cells side by side is a constraint, listed under the block that comes first.
	follower := make([]int32, len(l.cells))
	waiting := make([]int32, len(l.cells))
	var pairs [][2]int32
	for _, row := range l.rows {
		for i := 1; i < len(row); i++ {
			first, second := row[i-1], row[i]
			if mirrored {
				first, second = second, first
			}
			follower[first] = second
			waiting[block[second]]++
			pairs = append(pairs, [2]int32{block[first], first})
		}
	}
	leaders := newAdjacency(len(l.cells), pairs, below)

	x := make([]float64, len(l.cells))
	var queue []int32
	for v, b := range block {
		if int(b) == v && waiting[v] == 0 {
			queue = append(queue, b)
		}
	}
	for i := 0; i < len(queue); i++ {
		for _, v := range leaders.of(queue[i]) {
			next := block[follower[v]]
			x[next] = max(x[next], x[queue[i]]+l.clearance(v)+l.clearance(follower[v]))
			if waiting[next]--; waiting[next] == 0 {
				queue = append(queue, next)
			}
		}
	}
	for _, b := range slices.Backward(queue) {
		if len(leaders.of(b)) > 0 {
			x[b] = math.Inf(1)
		}
		for _, v := range leaders.of(b) {
			x[b] = min(x[b], x[block[follower[v]]]-l.clearance(v)-l.clearance(follower[v]))
		}
	}
	placed := make([]float64, len(l.cells))
	for v, b := range block {
		if placed[v] = x[b]; mirrored {
			placed[v] = -x[b]
		}
	}
	return placed
}
