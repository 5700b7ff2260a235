package lineage

import (
	"cmp"
	"math"

	"github.com/record/record/lineage/internal/canvas"
	"github.com/record/record/lineage/internal/layout"
)

const (
	margin       = 14.0
	minPageWidth = 360.0
)

// A picture is a figure as cards and arrows. Both engines only place them, so a picture looks the
// same from either, and Graphviz never sees a user's text.
type picture struct {
	*figure
	opts    Options
	cards   []card
	lines   []Edge // one for each edge of problem
	problem layout.Problem
	drawing layout.Drawing
	legend  legend
	// pageWidth is the width of the whole in units, if that was asked for.
	pageWidth float64
}

func newPicture(f *figure, opts Options, textWidth float64) *picture {
	p := &picture{figure: f, opts: opts}
	with := lettering{width: textWidth, plain: opts.Plain, terse: opts.Plain || f.terse, makers: f.hasSeveralMakers()}
	cardOf := make([]int, len(f.boxes))
	frameOf, frames := f.frames(), map[int]bool{}
	for _, need := range frameOf {
		frames[need] = true
	}
	for i, b := range f.boxes {
		if b == nil || frames[i] {
			continue
		}
		k := card{body: newPanel(b, with)}
		if need, ok := frameOf[i]; ok {
			k.frame, cardOf[need] = newFrame(f.boxes[need], with), len(p.cards)
		}
		cardOf[i] = len(p.cards)
		p.cards = append(p.cards, k)
		p.problem.Sizes = append(p.problem.Sizes, k.size())
	}
	drawn := map[[2]int]int{}
	for _, a := range f.arrows {
		e := Edge{From: f.boxes[a.from].ID, To: f.boxes[a.to].ID, Kind: a.kind, Count: a.count}
		line := layout.Edge{From: cardOf[a.from], To: cardOf[a.to], Style: a.kind.style(), Alone: a.count > 1}
		ends := [2]int{line.From, line.To}
		if i, twice := drawn[ends]; twice && line.Style < p.problem.Edges[i].Style {
			p.lines[i], p.problem.Edges[i] = e, line
		} else if !twice && line.From != line.To {
			drawn[ends] = len(p.lines)
			p.lines, p.problem.Edges = append(p.lines, e), append(p.problem.Edges, line)
		}
	}
	return p
}

func (f *figure) hasSeveralMakers() bool {
	first := ""
	for _, b := range f.boxes {
		if b.is(Artifact) || b.is(Step) {
			if first = cmp.Or(first, b.By()); b.By() != first {
				return true
			}
		}
	}
	return false
}

// frames maps each artifact that is drawn inside its need, or its imported job, to that box. One that
// exposed other work stands alone: its result may well derive from theirs.
func (f *figure) frames() map[int]int {
	frameOf := map[int]int{}
	for i, b := range f.boxes {
		done := b.is(Need) && b.Status == fulfilled || b.is(Step) && b.Status == accepted && b.Namespace != ""
		if !done || b.stacked() || len(f.below(i, Exposes)) > 0 {
			continue
		}
		if results := f.below(i, Result, Writes); len(results) == 1 {
			only := f.boxes[results[0]]
			if _, taken := frameOf[results[0]]; !taken && only.is(Artifact) && only.Status == accepted && !only.stacked() {
				frameOf[results[0]] = i
			}
		}
	}
	return frameOf
}

func (p *picture) setDrawing(d layout.Drawing) {
	p.drawing = d
	p.legend = newLegend(p, min(max(d.Size.X, minPageWidth), 1100))
}

func (p *picture) size() point {
	width := cmp.Or(p.pageWidth, math.Ceil(max(p.drawing.Size.X, p.legend.size.X)+2*margin))
	return pt(width, math.Ceil(p.drawing.Size.Y+p.legend.size.Y+3*margin))
}

func (p *picture) draw(c canvas.Canvas) {
	c.Rect(point{}, p.size(), 0, canvas.Ink{Fill: canvas.Paper})
	p.drawGraph(c, pt((p.size().X-p.drawing.Size.X)/2, margin))
	c.Group("Legend", []string{"class", "legend"}, func() { p.legend.draw(c, pt(margin, p.drawing.Size.Y+2*margin)) })
}

func (p *picture) title() string {
	if p.opts.Title != "" {
		return canvas.OneLine(clip(p.opts.Title, 400))
	}
	return p.graph.title()
}

func (p *picture) drawGraph(c canvas.Canvas, origin point) {
	var curve []point
	for i, route := range p.drawing.Routes {
		e, look := p.lines[i], edgeLooks[p.problem.Edges[i].Style]
		if route.Direct {
			look.ink.Stroke, look.ink.Width = canvas.Slate, 0.5
		}
		curve = curve[:0]
		for _, at := range route.Curve {
			curve = append(curve, at.Add(origin))
		}
		c.Group("", p.attributes(e), func() {
			drawArrow(c, curve, route.Tip.Add(origin), look)
		})
	}
	p.drawCounts(c, origin)
	for i, k := range p.cards {
		k.draw(c, p.drawing.Centres[i].Add(origin))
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

func (p *picture) attributes(e Edge) []string {
	if p.opts.Plain {
		return []string{"class", "edge"}
	}
	return []string{"class", "edge", "data-from", e.From, "data-to", e.To}
}
