package layout

import "slices"

const (
	// maxSpread is how much wider than its widest rank a drawing may grow for straight lanes.
	maxSpread    = 2.0
	huddleSpread = 1.15
	huddlePasses = 12
	lanePull     = 4.0 // how much more a lane holds on to itself than to a box
)

func (l *layers) widestRow() (widest float64) {
	for _, row := range l.rows {
		widest = max(widest, l.widthOf(row))
	}
	return widest
}

func (l *layers) widthOf(cells []int32) (width float64) {
	for _, v := range cells {
		width += 2 * l.clearance(v)
	}
	return width
}

// sprawls reports whether the lanes should bend. In a deep tangle each straight lane pushes the
// next ones aside, and the pushes add up to a drawing that is mostly empty. But a bent lane is
// written out anew for every edge on it, so there must not be too much of that.
func (l *layers) sprawls() bool {
	bends := 0
	for arc, lane := range l.laneOf {
		if lane != none {
			bends += int(l.passes(arc))
		}
	}
	return len(l.cells) > len(l.sizes) && bends <= 3*laneRation(len(l.sizes), len(l.arcs)) &&
		slices.Max(l.x)-slices.Min(l.x) > maxSpread*l.widestRow()
}

// huddle places the cells anew, within a width that is no less than that of the widest rank.
func (l *layers) huddle(width float64) {
	l.lanesBend = true
	clear(l.x)
	half := width / 2
	for pass := range huddlePasses {
		for _, row := range l.rowsFrom(pass % 2) {
			l.settle(row, half)
		}
	}
	// A lane goes straight on wherever there is room.
	for _, row := range l.rows {
		for _, v := range row {
			if before := l.cells[v].lane[above]; before != none {
				if low, high := l.room(v); low <= l.x[before] && l.x[before] <= high {
					l.x[v] = l.x[before]
				}
			}
		}
	}
}

// settle puts a rank's cells as near their neighbours as their order and widths allow, by least
// squares. Once each cell's offset in a tight row is taken off, the positions need only not
// decrease, and pooling the runs that do is the exact answer.
func (l *layers) settle(row []int32, half float64) {
	type pool struct {
		sum, weight float64
		cells       int
	}
	var pools []pool
	offset := 0.0
	for _, v := range row {
		offset += l.clearance(v)
		p := pool{sum: 0.01 * (l.x[v] - offset), weight: 0.01, cells: 1}
		for side, next := range l.next {
			for _, w := range next.of(v) {
				pull := 1.0
				if w == l.cells[v].lane[side] {
					pull = lanePull
				}
				p.sum, p.weight = p.sum+pull*(l.x[w]-offset), p.weight+pull
			}
		}
		for len(pools) > 0 && pools[len(pools)-1].sum/pools[len(pools)-1].weight > p.sum/p.weight {
			last := pools[len(pools)-1]
			pools, p = pools[:len(pools)-1], pool{p.sum + last.sum, p.weight + last.weight, p.cells + last.cells}
		}
		pools = append(pools, p)
		offset += l.clearance(v)
	}
	length := offset
	offset = 0
	for _, p := range pools {
		start := min(max(p.sum/p.weight, -half), half-length)
		for _, v := range row[:p.cells] {
			l.x[v] = start + offset + l.clearance(v)
			offset += 2 * l.clearance(v)
		}
		row = row[p.cells:]
	}
}
