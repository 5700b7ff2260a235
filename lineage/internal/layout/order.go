package layout

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	sweeps = 8
	// orderEffort is how many cells may be ordered in all. A small graph spends it on fresh starts.
	orderEffort = 6000
	maxStarts   = 24
	// maxSwapDegree keeps a hub from making the comparison of two neighbours quadratic.
	maxSwapDegree = 12
)

// order arranges each rank so that few edges cross. Lanes never cross each other, which is what
// lets each be drawn as one straight line.
func (l *layers) order() {
	var best [][]int32
	fewest, straightest := math.MaxInt, 0
	random := rand.New(rand.NewPCG(1, 2))
	keys := make([]float64, len(l.cells))
	for start := range min(maxStarts, 1+orderEffort/(1+len(l.cells)+len(l.next[above].cells))) {
		l.firstOrder()
		if start > 0 {
			for _, row := range l.rows {
				random.Shuffle(len(row), func(i, j int) { row[i], row[j] = row[j], row[i] })
				l.number(row)
			}
		}
		for sweep := 0; sweep < sweeps && fewest > 0; sweep++ {
			l.sweep((sweep+start)%2, keys)
			l.swapNeighbours()
			if n, slant := l.crossings(), l.slant(); n < fewest || n == fewest && slant < straightest {
				fewest, straightest, best = n, slant, best[:0]
				for _, row := range l.rows {
					best = append(best, slices.Clone(row))
				}
			}
		}
	}
	l.rows = best
	for _, row := range l.rows {
		l.number(row)
	}
}

// firstOrder fills the ranks depth first, which keeps connected parts apart and draws a tree with
// no crossing.
func (l *layers) firstOrder() {
	l.rows = nil
	placed := make([]bool, len(l.cells))
	var stack []int32
	for root := range l.sizes {
		for stack = append(stack, int32(root)); len(stack) > 0; {
			v := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if placed[v] {
				continue
			}
			placed[v] = true
			c := &l.cells[v]
			for len(l.rows) <= int(c.rank) {
				l.rows = append(l.rows, nil)
			}
			c.pos = int32(len(l.rows[c.rank]))
			l.rows[c.rank] = append(l.rows[c.rank], v)
			for side := range l.next {
				for _, w := range slices.Backward(l.next[side].of(v)) {
					stack = append(stack, w)
				}
			}
		}
	}
}

func (l *layers) number(row []int32) {
	for i, v := range row {
		l.cells[v].pos = int32(i)
	}
}

// rowsFrom returns the ranks in the order that has each one's neighbours on side before it.
func (l *layers) rowsFrom(side int) [][]int32 {
	rows := slices.Clone(l.rows)
	if side == below {
		slices.Reverse(rows)
	}
	return rows
}

// sweep sorts each rank by the mean position of its cells' neighbours on one side. A cell with
// none there keeps its place.
func (l *layers) sweep(side int, keys []float64) {
	var moving []int32
	for _, row := range l.rowsFrom(side) {
		moving = moving[:0]
		for _, v := range row {
			near := l.next[side].of(v)
			if len(near) == 0 {
				continue
			}
			moving = append(moving, v)
			if lane := l.cells[v].lane[side]; lane != none {
				keys[v] = float64(l.cells[lane].pos)
				continue
			}
			sum := 0
			for _, w := range near {
				sum += int(l.cells[w].pos)
			}
			keys[v] = float64(sum) / float64(len(near))
		}
		slices.SortFunc(moving, func(a, b int32) int {
			if keys[a] != keys[b] {
				return cmp.Compare(keys[a], keys[b])
			}
			return cmp.Compare(l.cells[a].pos, l.cells[b].pos)
		})
		rest := moving
		for i, v := range row {
			if len(l.next[side].of(v)) > 0 {
				row[i], rest = rest[0], rest[1:]
			}
		}
		l.number(row)
	}
}

// swapNeighbours exchanges cells that stand side by side wherever that removes crossings.
func (l *layers) swapNeighbours() {
	for _, row := range l.rows {
		for i := 1; i < len(row); i++ {
			if u, v := row[i-1], row[i]; (l.isBox(u) || l.isBox(v)) && l.swapGain(u, v) > 0 {
				row[i-1], row[i] = v, u
				l.cells[u].pos, l.cells[v].pos = int32(i), int32(i-1)
			}
		}
	}
}

func (l *layers) swapGain(left, right int32) (gain int) {
	for _, next := range l.next {
		if min(len(next.of(left)), len(next.of(right))) > maxSwapDegree {
			return 0
		}
		for _, a := range next.of(left) {
			for _, b := range next.of(right) {
				gain += cmp.Compare(l.cells[a].pos, l.cells[b].pos)
			}
		}
	}
	return gain
}

// slant measures how far edges lean with every rank centred. Of two orders with as many crossings,
// the one with less keeps siblings together.
func (l *layers) slant() (total int) {
	offset := func(v int32) int { return 2*int(l.cells[v].pos) - len(l.rows[l.cells[v].rank]) }
	for u := range int32(len(l.cells)) {
		for _, v := range l.next[below].of(u) {
			total += (offset(u) - offset(v)) * (offset(u) - offset(v))
		}
	}
	return total
}

// crossings counts the pairs of edges that cross, with a Fenwick tree for each pair of ranks.
func (l *layers) crossings() (total int) {
	var tree []int
	for r := 1; r < len(l.rows); r++ {
		tree = append(tree[:0], make([]int, len(l.rows[r])+1)...)
		entered := 0
		for _, u := range l.rows[r-1] {
			near := l.next[below].of(u)
			for _, v := range near {
				total += entered
				for i := int(l.cells[v].pos) + 1; i > 0; i -= i & -i {
					total -= tree[i]
				}
			}
			for _, v := range near {
				for i := int(l.cells[v].pos) + 1; i < len(tree); i += i & -i {
					tree[i]++
				}
			}
			entered += len(near)
		}
	}
	return total
}
