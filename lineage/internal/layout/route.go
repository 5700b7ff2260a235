package layout

import (
	"cmp"
	"math"
	"slices"
)

const (
	portGap    = 13.0
	portMargin = 7.0
	// A gap between ranks grows with how far its edges travel sideways, so that they stay apart.
	gapPerTravel = 0.11
	maxRankGap   = 420.0
)

// route sets the ranks' heights and draws each edge: straight through ranks, curved between them.
func (l *layers) route(edges []Edge, sideways bool) Drawing {
	top, bottom := l.bands(sideways)
	d := Drawing{Centres: make([]Point, len(l.sizes)), Routes: make([]Route, len(edges))}
	for v := range l.sizes {
		r := l.cells[v].rank
		d.Centres[v] = Point{l.x[v], (top[r] + bottom[r]) / 2}
	}
	ports := l.ports()
	for i, a := range l.arcs {
		first, last := l.cells[a[0]].rank, l.cells[a[1]].rank
		// The points alternate: each odd one ends a straight run, each even one a bend.
		way := []Point{{ports[i][0], d.Centres[a[0]].Y + l.sizes[a[0]].Y/2}, {ports[i][0], bottom[first]}}
		if lane := l.laneOf[i]; lane != none {
			way = append(way, Point{l.x[lane], top[first+1]})
			for r := first + 1; l.lanesBend && r < last-1; r, lane = r+1, lane+1 {
				if l.x[lane] != l.x[lane+1] {
					way = append(way, Point{l.x[lane], bottom[r]}, Point{l.x[lane+1], top[r+1]})
				}
			}
			way = append(way, Point{l.x[lane], bottom[last-1]})
		}
		way = append(way, Point{ports[i][1], top[last]}, Point{ports[i][1], d.Centres[a[1]].Y - l.sizes[a[1]].Y/2})
		arrow := ArrowLength
		if a[0] != edges[i].From {
			slices.Reverse(way)
			arrow = -arrow
		}
		tip := way[len(way)-1]
		way[len(way)-1].Y -= arrow
		way[len(way)-2].Y -= arrow
		d.Routes[i] = Route{Curve: curve(way), Tip: tip, Direct: l.laneOf[i] == none && last-first > 1}
	}
	return d
}

func curve(way []Point) []Point {
	points := append(make([]Point, 0, 3*len(way)-2), way[0])
	for i := 1; i < len(way); i++ {
		if from, to := way[i-1], way[i]; from != to {
			middle := (from.Y + to.Y) / 2
			points = append(points, Point{from.X, middle}, Point{to.X, middle}, to)
		}
	}
	return points
}

// bands returns where each rank starts and ends.
func (l *layers) bands(sideways bool) (top, bottom []float64) {
	least := rankGap
	if sideways {
		least *= 1.4
	}
	y := 0.0
	for _, row := range l.rows {
		height, travel := 0.0, 0.0
		for _, v := range row {
			if l.isBox(v) {
				height = max(height, l.sizes[v].Y)
			}
			for _, w := range l.next[below].of(v) {
				travel = max(travel, math.Abs(l.x[v]-l.x[w]))
			}
		}
		top, bottom = append(top, y), append(bottom, y+height)
		y += height + min(maxRankGap, max(least, least/2+travel*gapPerTravel))
	}
	return top, bottom
}

// ports spreads the ends of edges along the sides of their boxes, in the order in which they
// arrive, and returns the x of both ends of each. Edges that share a lane leave by one port.
func (l *layers) ports() [][2]float64 {
	type end struct {
		arc, box int
		towards  float64
	}
	ports := make([][2]float64, len(l.arcs))
	sole := make([][2]bool, len(l.arcs))
	ends := make([]end, len(l.arcs))
	for side := range 2 {
		for i, a := range l.arcs {
			ends[i] = end{i, a[side], l.x[a[1-side]]}
			if lane := l.laneEnd(i, side); lane != none {
				ends[i].towards = l.x[lane]
			}
		}
		slices.SortFunc(ends, func(a, b end) int {
			return cmp.Or(cmp.Compare(a.box, b.box), cmp.Compare(a.towards, b.towards), cmp.Compare(a.arc, b.arc))
		})
		for rest := ends; len(rest) > 0; {
			box, n, port := rest[0].box, 0, -1.0
			for ; n < len(rest) && rest[n].box == box; n++ {
				if lane := l.laneOf[rest[n].arc]; n == 0 || side == 1 || lane == none || lane != l.laneOf[rest[n-1].arc] {
					port++
				}
				ports[rest[n].arc][side] = port
			}
			step := min(portGap, max(0, l.sizes[box].X-2*portMargin)/max(port, 1))
			for _, e := range rest[:n] {
				ports[e.arc][side] = l.x[box] + (ports[e.arc][side]-port/2)*step
			}
			if n == 1 {
				sole[rest[0].arc][side] = true
			}
			rest = rest[n:]
		}
	}
	// An edge that has a side to itself runs straight if it nearly does.
	for i, a := range l.arcs {
		for side := range 2 {
			facing := ports[i][1-side]
			if lane := l.laneEnd(i, side); lane != none {
				facing = l.x[lane]
			}
			if sole[i][side] && math.Abs(facing-l.x[a[side]]) < l.sizes[a[side]].X/4 {
				ports[i][side] = facing
			}
		}
	}
	return ports
}
