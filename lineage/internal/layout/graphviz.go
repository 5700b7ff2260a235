package layout

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

const pointsPerInch = 72

// DOT states the problem for Graphviz, as empty boxes of fixed size.
func (p Problem) DOT() []byte {
	direction, gap := "TB", rankGap
	if p.Sideways {
		direction, gap = "LR", rankGap*1.4
	}
	var b bytes.Buffer
	fmt.Fprintf(&b, "digraph {\nrankdir=%s nodesep=%.3f ranksep=%.3f\n", direction, boxGap/pointsPerInch, gap/pointsPerInch)
	fmt.Fprintf(&b, "node [shape=box fixedsize=true label=\"\"]\nedge [arrowsize=%.2f]\n", ArrowLength/10)
	for i, s := range p.Sizes {
		fmt.Fprintf(&b, "%d [width=%.4f height=%.4f]\n", i, s.X/pointsPerInch, s.Y/pointsPerInch)
	}
	for _, e := range p.Edges {
		fmt.Fprintf(&b, "%d -> %d\n", e.From, e.To)
	}
	b.WriteString("}\n")
	return b.Bytes()
}

// Passes returns how many times an edge passes through a rank. Graphviz makes a node for each, so
// its time depends on this as much as on the number of boxes.
func (p Problem) Passes() (n int) {
	arcs := acyclic(len(p.Sizes), p.Edges)
	rank := ranks(len(p.Sizes), arcs)
	for _, a := range arcs {
		n += rank[a[1]] - rank[a[0]] - 1
	}
	return n
}

// ReadPlain reads Graphviz's answer to [Problem.DOT], in its "plain" format.
func (p Problem) ReadPlain(plain []byte) (Drawing, error) {
	d := Drawing{Centres: make([]Point, len(p.Sizes)), Routes: make([]Route, len(p.Edges))}
	unplaced := map[int]bool{}
	for v := range p.Sizes {
		unplaced[v] = true
	}
	unrouted := map[[2]int][]int{}
	for i, e := range p.Edges {
		unrouted[[2]int{e.From, e.To}] = append(unrouted[[2]int{e.From, e.To}], i)
	}
	routed := 0
	for line := range strings.Lines(string(plain)) {
		word, rest, _ := strings.Cut(line, " ")
		switch n := leadingNumbers(rest); {
		case word == "node" && len(n) >= 3 && unplaced[int(n[0])]:
			delete(unplaced, int(n[0]))
			d.Centres[int(n[0])] = fromInches(n[1], n[2])
		case word == "edge" && len(n) >= 3 && n[2] >= 4 && int(n[2])%3 == 1 && len(n) == 3+2*int(n[2]):
			ends := [2]int{int(n[0]), int(n[1])}
			if waiting := unrouted[ends]; len(waiting) > 0 {
				for i := 3; i < len(n); i += 2 {
					d.Routes[waiting[0]].Curve = append(d.Routes[waiting[0]].Curve, fromInches(n[i], n[i+1]))
				}
				unrouted[ends] = waiting[1:]
				routed++
			}
		}
	}
	if len(unplaced) > 0 || routed < len(p.Edges) {
		return Drawing{}, errors.New("its answer is not a layout of the whole graph")
	}
	for i := range d.Routes {
		d.Routes[i].aim()
	}
	d.pack(p)
	return d, nil
}

func leadingNumbers(line string) (numbers []float64) {
	for field := range strings.FieldsSeq(line) {
		n, err := strconv.ParseFloat(field, 64)
		if err != nil || math.IsNaN(n) || math.Abs(n) > 1e9 {
			break
		}
		numbers = append(numbers, n)
	}
	return numbers
}

// fromInches also flips y, which grows upwards in Graphviz.
func fromInches(x, y float64) Point { return Point{x * pointsPerInch, -y * pointsPerInch} }

// aim sets the tip, which the plain format leaves out, along the curve's last direction.
func (r *Route) aim() {
	end := r.Curve[len(r.Curve)-1]
	r.Tip = end.Add(Point{0, ArrowLength})
	for i := len(r.Curve) - 2; i >= 0; i-- {
		dx, dy := end.X-r.Curve[i].X, end.Y-r.Curve[i].Y
		if length := math.Hypot(dx, dy); length > 0.5 {
			r.Tip = end.Add(Point{dx / length * ArrowLength, dy / length * ArrowLength})
			return
		}
	}
}
