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
		c, row := l.cells[v], l.rows[l.cells[v].rank]
		if c.pos > 0 {
			low = max(low, l.x[row[c.pos-1]]+l.clearance(row[c.pos-1])+l.clearance(v))
		}
		if int(c.pos)+1 < len(row) {
			high = min(high, l.x[row[c.pos+1]]-l.clearance(row[c.pos+1])-l.clearance(v))
		}
		for side, next := range l.next {
			for _, w := range next.of(v) {
				if w != c.lane[side] {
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
