package layout

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/graph/topo"

	"github.com/record/record/lineage/internal/digraph"
)

const (
	pageShape = 1.3 // width over height
	partGap   = 24.0
)

// components returns the boxes of each connected part: the largest part first, then the oldest.
func components(p Problem) [][]int {
	// With every edge given both ways, the strongly connected parts are the connected ones.
	both := plainEdges(p.Edges)
	for _, e := range p.Edges {
		both = append(both, digraph.Edge{e.To, e.From})
	}
	var parts [][]int
	for _, nodes := range topo.TarjanSCC(digraph.New(len(p.Sizes), both)) {
		part := make([]int, len(nodes))
		for i, n := range nodes {
			part[i] = int(n.ID())
		}
		slices.Sort(part)
		parts = append(parts, part)
	}
	slices.SortFunc(parts, func(a, b []int) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a[0], b[0])) })
	return parts
}

type bounds struct{ low, high Point }

func (b *bounds) include(p Point) {
	b.low = Point{min(b.low.X, p.X), min(b.low.Y, p.Y)}
	b.high = Point{max(b.high.X, p.X), max(b.high.Y, p.Y)}
}

func (b bounds) size() Point { return Point{b.high.X - b.low.X, b.high.Y - b.low.Y} }

// pack moves the connected parts onto shelves, so that many small ones fill a page instead of one
// long row. Short parts stack up beside a tall one.
func (d *Drawing) pack(p Problem) {
	parts := components(p)
	partOf := make([]int, len(p.Sizes))
	extent := make([]bounds, len(parts))
	for i, part := range parts {
		extent[i] = bounds{d.Centres[part[0]], d.Centres[part[0]]}
		for _, v := range part {
			partOf[v] = i
			extent[i].include(d.Centres[v].Add(Point{-p.Sizes[v].X / 2, -p.Sizes[v].Y / 2}))
			extent[i].include(d.Centres[v].Add(Point{p.Sizes[v].X / 2, p.Sizes[v].Y / 2}))
		}
	}
	for i, r := range d.Routes {
		for _, point := range r.Curve {
			extent[partOf[p.Edges[i].From]].include(point)
		}
	}
	area, widest := 0.0, 0.0
	for _, b := range extent {
		area += (b.size().X + partGap) * (b.size().Y + partGap)
		widest = max(widest, b.size().X)
	}
	width := max(widest, 1.15*math.Sqrt(area*pageShape))
	if p.MaxWidth > 0 {
		width = max(widest, p.MaxWidth)
	}

	shift := make([]Point, len(parts))
	var shelfTop float64
	var column bounds // the stack of parts that is being filled
	d.Size = Point{}
	for i, b := range extent {
		size := b.size()
		at := Point{column.low.X, column.high.Y + partGap}
		switch {
		case i == 0:
			at = Point{}
		case at.Y+size.Y <= d.Size.Y && at.X+size.X <= width:
		case column.high.X+partGap+size.X <= width:
			at = Point{column.high.X + partGap, shelfTop}
			column = bounds{at, at}
		default:
			shelfTop = d.Size.Y + partGap
			at = Point{0, shelfTop}
			column = bounds{at, at}
		}
		column.include(at.Add(size))
		d.Size = Point{max(d.Size.X, column.high.X), max(d.Size.Y, column.high.Y)}
		shift[i] = Point{at.X - b.low.X, at.Y - b.low.Y}
	}
	for v := range d.Centres {
		d.Centres[v] = d.Centres[v].Add(shift[partOf[v]])
	}
	for i := range d.Routes {
		d.Routes[i].move(shift[partOf[p.Edges[i].From]].Add)
	}
}
