package lineage

import (
	"math"

	"github.com/record/record/lineage/internal/canvas"
	"github.com/record/record/lineage/internal/layout"
)

const (
	margin       = 20.0
	minPageWidth = 440.0
)

// A picture is a graph as boxes and arrows. Both engines only place them, so a picture looks the
// same from either, and Graphviz never sees a user's text.
type picture struct {
	graph   *Graph
	cards   []card
	arrows  []Edge // one for each edge of problem
	problem layout.Problem
	drawing layout.Drawing
	legend  legend
}

func newPicture(g *Graph, index map[string]int) *picture {
	p := &picture{graph: g}
	framed := framedArtifacts(g, index)
	cardOf := make([]int, len(g.Nodes))
	frames := map[int]bool{}
	for _, need := range framed {
		frames[need] = true
	}
	for i := range g.Nodes {
		if frames[i] {
			continue
		}
		k := card{body: newPanel(&g.Nodes[i], false)}
		if need, ok := framed[i]; ok {
			k.frame, cardOf[need] = newPanel(&g.Nodes[need], true), len(p.cards)
		}
		cardOf[i] = len(p.cards)
		p.cards = append(p.cards, k)
		p.problem.Sizes = append(p.problem.Sizes, k.size())
	}
	drawn := map[[2]int]int{}
	for _, e := range g.Edges {
		arrow := layout.Edge{From: cardOf[index[e.From]], To: cardOf[index[e.To]], Style: e.Kind.style(), Alone: e.Count > 1}
		ends := [2]int{arrow.From, arrow.To}
		if i, twice := drawn[ends]; twice && arrow.Style < p.problem.Edges[i].Style {
			p.arrows[i], p.problem.Edges[i] = e, arrow
		} else if !twice && arrow.From != arrow.To {
			drawn[ends] = len(p.arrows)
			p.arrows, p.problem.Edges = append(p.arrows, e), append(p.problem.Edges, arrow)
		}
	}
	return p
}

// framedArtifacts maps each artifact that is drawn inside its need to that need. A need that
// exposed other needs stands alone: its result may well derive from theirs.
func framedArtifacts(g *Graph, index map[string]int) map[int]int {
	results, exposed := map[int][]int{}, map[int]bool{}
	for _, e := range g.Edges {
		switch from := index[e.From]; e.Kind {
		case Result:
			results[from] = append(results[from], index[e.To])
		case Exposes:
			exposed[from] = true
		}
	}
	framed := map[int]int{}
	for i := range g.Nodes {
		need := &g.Nodes[i]
		if need.Kind != Need || need.Status != "fulfilled" || len(results[i]) != 1 || exposed[i] {
			continue
		}
		only := results[i][0]
		if _, taken := framed[only]; !taken && g.Nodes[only].Kind == Artifact && g.Nodes[only].Status == "accepted" {
			framed[only] = i
		}
	}
	return framed
}

func (p *picture) setDrawing(d layout.Drawing) {
	p.drawing = d
	p.legend = newLegend(p, min(max(d.Size.X, minPageWidth), 1100))
}

func (p *picture) size() point {
	return pt(math.Ceil(max(p.drawing.Size.X, p.legend.size.X)+2*margin), math.Ceil(p.drawing.Size.Y+p.legend.size.Y+3*margin))
}

func (p *picture) draw(c canvas.Canvas) {
	c.Rect(point{}, p.size(), 0, canvas.Ink{Fill: canvas.Paper})
	p.drawGraph(c, pt((p.size().X-p.drawing.Size.X)/2, margin))
	c.Group("Legend", []string{"class", "legend"}, func() { p.legend.draw(c, pt(margin, p.drawing.Size.Y+2*margin)) })
}

func (p *picture) drawGraph(c canvas.Canvas, origin point) {
	var curve []point
	for i, route := range p.drawing.Routes {
		e, look := p.arrows[i], edgeLooks[p.problem.Edges[i].Style]
		if route.Direct {
			look.ink.Stroke, look.ink.Width = canvas.Slate, 0.5
		}
		curve = curve[:0]
		for _, at := range route.Curve {
			curve = append(curve, at.Add(origin))
		}
		c.Group("", e.attributes(), func() {
			drawArrow(c, curve, route.Tip.Add(origin), look)
		})
	}
	p.drawCounts(c, origin)
	focus := setOf(p.graph.Focus)
	for i, k := range p.cards {
		k.draw(c, p.drawing.Centres[i].Add(origin), focus)
	}
}

func drawArrow(c canvas.Canvas, curve []point, tip point, look edgeLook) {
	c.Curve(curve, look.ink)
	base := curve[len(curve)-1]
	wing := pt((base.Y-tip.Y)*0.42, (tip.X-base.X)*0.42)
	head := canvas.Ink{Fill: look.ink.Stroke}
	if look.hollow {
		head = canvas.Ink{Fill: canvas.Paper, Stroke: look.ink.Stroke, Width: 1}
	}
	c.Lines([]point{base.Add(wing), tip, base.Add(pt(-wing.X, -wing.Y))}, head)
}

func (e Edge) attributes() []string {
	return []string{"class", "edge", "data-from", e.From, "data-to", e.To}
}
