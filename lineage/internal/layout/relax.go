package layout

import (
	"math"
	"slices"
)

const relaxPasses = 4

// relax slides each box and each whole lane towards the median of its neighbours, as far as there
// is room. Every move shortens edges, which the four layouts of place do not try to do.
func (l *layers) relax() {
	var pulls []float64
	for pass := range relaxPasses {
		for _, row := range l.rowsFrom(pass % 2) {
			for i := range row {
				if pass/2%2 == 1 {
					i = len(row) - 1 - i
				}
				if l.cells[row[i]].lane[above] == none {
					pulls = l.slide(row[i], pulls[:0])
				}
			}
		}
	}
}

// slide moves a box, or the lane that starts at top. It returns its scratch space.
func (l *layers) slide(top int32, pulls []float64) []float64 {
	low, high := math.Inf(-1), math.Inf(1)
	for v := top; v != none; v = l.cells[v].lane[below] {
		left, right := l.room(v)
		low, high = max(low, left), min(high, right)
		for side, next := range l.next {
			for _, w := range next.of(v) {
				if w != l.cells[v].lane[side] {
					pulls = append(pulls, l.x[w])
				}
			}
		}
	}
	if len(pulls) == 0 {
		return pulls
	}
	slices.Sort(pulls)
	x := min(max(l.x[top], pulls[(len(pulls)-1)/2]), pulls[len(pulls)/2])
	x = min(max(x, low), high)
	for v := top; v != none; v = l.cells[v].lane[below] {
		l.x[v] = x
	}
	return pulls
}

// room returns how far left and right a cell can go in its rank.
func (l *layers) room(v int32) (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	pos, row := int(l.cells[v].pos), l.rows[l.cells[v].rank]
	if pos > 0 {
		low = l.x[row[pos-1]] + l.clearance(row[pos-1]) + l.clearance(v)
	}
	if pos+1 < len(row) {
		high = l.x[row[pos+1]] - l.clearance(row[pos+1]) - l.clearance(v)
	}
	return low, high
}
