package layout

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func randomProblem(seed uint64, boxes, edges int, cycles bool) Problem {
	random := rand.New(rand.NewPCG(seed, 0))
	p := Problem{Sideways: seed%2 == 1}
	for range boxes {
		p.Sizes = append(p.Sizes, Point{float64(40 + random.IntN(160)), float64(30 + random.IntN(60))})
	}
	for range edges {
		e := Edge{From: random.IntN(boxes), To: random.IntN(boxes), Style: random.IntN(2), Alone: random.IntN(9) == 0}
		if e.From < e.To || cycles && e.From > e.To {
			p.Edges = append(p.Edges, e)
		}
	}
	return p
}

// depth says how far inside a box a point is: 0 on its border, negative outside.
func depth(p Problem, d Drawing, box int, at Point) float64 {
	return min(p.Sizes[box].X/2-math.Abs(at.X-d.Centres[box].X), p.Sizes[box].Y/2-math.Abs(at.Y-d.Centres[box].Y))
}

func TestLayeredDrawingsAreSound(t *testing.T) {
	const slack = 0.01
	for seed := range uint64(152) {
		cycles := seed%3 == 0
		p := randomProblem(seed, 1+int(seed)%45, int(seed), cycles)
		if seed >= 150 {
			p = tangle(400)
			p.Sideways = seed%2 == 1
		}
		d := Layered(p)
		if !reflect.DeepEqual(d, Layered(p)) {
			t.Fatalf("seed %d: two layouts differ", seed)
		}
		for a, at := range d.Centres {
			half := Point{p.Sizes[a].X / 2, p.Sizes[a].Y / 2}
			if at.X-half.X < -slack || at.Y-half.Y < -slack || at.X+half.X > d.Size.X+slack || at.Y+half.Y > d.Size.Y+slack {
				t.Fatalf("seed %d: box %d is off the page", seed, a)
			}
			for b := range a {
				if math.Abs(at.X-d.Centres[b].X) < half.X+p.Sizes[b].X/2 && math.Abs(at.Y-d.Centres[b].Y) < half.Y+p.Sizes[b].Y/2 {
					t.Fatalf("seed %d: boxes %d and %d overlap", seed, a, b)
				}
			}
		}
		for i, e := range p.Edges {
			r := d.Routes[i]
			if math.Abs(depth(p, d, e.From, r.Curve[0])) > slack || math.Abs(depth(p, d, e.To, r.Tip)) > slack {
				t.Fatalf("seed %d: edge %v does not join its boxes", seed, e)
			}
			if forwards := r.Tip.Y > r.Curve[0].Y && !p.Sideways || r.Tip.X > r.Curve[0].X && p.Sideways; !cycles && !forwards {
				t.Fatalf("seed %d: edge %v runs backwards", seed, e)
			}
			for _, at := range samples(r.Curve) {
				for box := range p.Sizes {
					if depth(p, d, box, at) > 1 {
						t.Fatalf("seed %d: edge %v passes through box %d", seed, e, box)
					}
				}
			}
		}
	}
}

// tangle is deep and narrow, with edges that cross all the way down.
func tangle(boxes int) (p Problem) {
	random := rand.New(rand.NewPCG(1, 1))
	for v := range boxes {
		p.Sizes = append(p.Sizes, Point{170, 70})
		for range min(v, 1+random.IntN(3)) {
			p.Edges = append(p.Edges, Edge{From: v - 1 - random.IntN(min(v, 60)), To: v})
		}
	}
	return p
}

func TestDepthDoesNotAddWidth(t *testing.T) {
	if short, long := Layered(tangle(400)).Size, Layered(tangle(4000)).Size; long.X > 1.5*short.X {
		t.Errorf("ten times the depth turned %v into %v", short, long)
	}
}

func samples(curve []Point) (points []Point) {
	for s := curve; len(s) > 3; s = s[3:] {
		for t := 0.0; t <= 1; t += 0.0625 {
			u := 1 - t
			mix := func(a, b, c, d float64) float64 { return u*u*u*a + 3*u*u*t*b + 3*u*t*t*c + t*t*t*d }
			points = append(points, Point{mix(s[0].X, s[1].X, s[2].X, s[3].X), mix(s[0].Y, s[1].Y, s[2].Y, s[3].Y)})
		}
	}
	return points
}

func layersOf(p Problem) *layers {
	arcs := acyclic(len(p.Sizes), p.Edges)
	return newLayers(p.Sizes, p.Edges, arcs, ranks(len(p.Sizes), arcs))
}

func TestOrderingRemovesCrossings(t *testing.T) {
	before, after := 0, 0
	for seed := range uint64(20) {
		l := layersOf(randomProblem(seed, 60, 170, false))
		l.firstOrder()
		before += l.crossings()
		l.order()
		after += l.crossings()
		if got, want := l.crossings(), crossingsByPairs(l); got != want {
			t.Fatalf("seed %d: counted %d crossings, and there are %d", seed, got, want)
		}
	}
	if after*2 > before {
		t.Errorf("ordering left %d of %d crossings", after, before)
	}
}

func crossingsByPairs(l *layers) (n int) {
	for _, row := range l.rows {
		for i, right := range row {
			for _, left := range row[:i] {
				for _, a := range l.next[below].of(left) {
					for _, b := range l.next[below].of(right) {
						if l.cells[a].pos > l.cells[b].pos {
							n++
						}
					}
				}
			}
		}
	}
	return n
}

func TestTreeHasNoCrossing(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 0))
	p := Problem{Sizes: make([]Point, 5000)}
	for v := 1; v < len(p.Sizes); v++ {
		p.Edges = append(p.Edges, Edge{From: random.IntN(v), To: v})
	}
	l := layersOf(p)
	if l.order(); l.crossings() != 0 {
		t.Errorf("%d crossings", l.crossings())
	}
}

func TestLongEdgesCostLinearRoom(t *testing.T) {
	const n = 3000
	random := rand.New(rand.NewPCG(7, 0))
	fromRoot, fromAnywhere := Problem{Sizes: make([]Point, n)}, Problem{Sizes: make([]Point, n)}
	for v := 1; v < n; v++ {
		fromRoot.Edges = append(fromRoot.Edges, Edge{From: v - 1, To: v}, Edge{From: 0, To: v})
		fromAnywhere.Edges = append(fromAnywhere.Edges, Edge{From: v - 1, To: v}, Edge{From: random.IntN(v), To: v})
	}
	if cells := len(layersOf(fromRoot).cells); cells > 2*n {
		t.Errorf("edges from one box took %d cells, so they share no lane", cells)
	}
	if cells := len(layersOf(fromAnywhere).cells); cells > n+laneRation(n, 2*n) {
		t.Errorf("%d cells are more than the ration", cells)
	}
	direct := 0
	for _, r := range Layered(fromAnywhere).Routes {
		if len(r.Curve) < 4 {
			t.Fatal("an edge has no route")
		} else if r.Direct {
			direct++
		}
	}
	if direct == 0 {
		t.Error("no edge is marked as having no lane")
	}
}

func TestShapeSuitsAPage(t *testing.T) {
	loose := Problem{Sizes: make([]Point, 40)}
	for i := range loose.Sizes {
		loose.Sizes[i] = Point{160, 50}
	}
	if size := Layered(loose).Size; size.X > 2*size.Y || size.Y > size.X {
		t.Errorf("loose boxes are packed as %v", size)
	}
	fan, chain := loose, loose
	for v := 1; v < 40; v++ {
		fan.Edges, chain.Edges = append(fan.Edges, Edge{To: v}), append(chain.Edges, Edge{From: v - 1, To: v})
	}
	if !SuitsSideways(fan) || SuitsSideways(chain) {
		t.Error("a fan should run sideways and a chain downwards")
	}
}

const plain = `graph 1 0.75 1.5
node 0 0.375 1.25 0.75 0.5 "" solid box black lightgrey
node 1 0.375 0.25 0.75 0.5 "" solid box black lightgrey
edge 0 1 4 0.375 1 0.375 0.9 0.375 0.7 0.375 0.59722 solid black
stop
`

var pair = Problem{Sizes: []Point{{54, 36}, {54, 36}}, Edges: []Edge{{From: 0, To: 1}}}

func TestReadPlain(t *testing.T) {
	d, err := pair.ReadPlain([]byte(plain))
	if err != nil || !reflect.DeepEqual(d.Centres, []Point{{27, 18}, {27, 90}}) || math.Abs(d.Routes[0].Tip.Y-72) > 0.01 {
		t.Errorf("got %+v, %v", d, err)
	}
	for _, bad := range []string{"", "<svg/>", plain[:150], strings.Replace(plain, "node 1", "node 7", 1), strings.Replace(plain, "1.25", "NaN", 1)} {
		if _, err := pair.ReadPlain([]byte(bad)); err == nil {
			t.Errorf("accepted %q", bad)
		}
	}
}

func FuzzReadPlain(f *testing.F) {
	f.Add([]byte(plain))
	f.Fuzz(func(t *testing.T, data []byte) {
		if d, err := pair.ReadPlain(data); err == nil && (len(d.Routes[0].Curve)%3 != 1 || math.IsNaN(d.Size.X+d.Size.Y)) {
			t.Errorf("got %+v", d)
		}
	})
}
