package lineage

import (
	"context"
	"fmt"
	"math"

	"github.com/record/record/lineage/internal/layout"
)

const (
	// The small print of a fitted picture is between these sizes, in points.
	leastText, mostText = 7.0, 8.5
	// A fitted picture should be no taller than the text of an A4 page, or than a larger page of that shape.
	pageHeight = 245 * 72 / 25.4
	pageAspect = 1.36
	// More boxes than this fit no page, so only the deepest fold is tried, and in one way.
	mostBoxesTried = 400
	// foldCost is what each further depth of folding counts against an arrangement.
	foldCost = 0.6
)

// textWidths are the widths to which the text of boxes is wrapped, in the order of preference.
var textWidths = []float64{fullTextWidth, 260, 150, 115, 85}

// fit finds the arrangement that keeps text readable at a width, and that gives up least for it. It
// wraps text and wide ranks, turns the picture, and folds further only if those are not enough.
func fit(ctx context.Context, g *Graph, index map[string]int, opts Options) (*picture, error) {
	var best *picture
	var bestCost float64
	usual, boxes := 0, math.MaxInt
	for level, depth := range foldDepths {
		last := level == len(foldDepths)-1
		if usual > 5*mostBoxesTried && !last {
			continue
		}
		f := newFigure(g, index, opts, depth)
		usual = max(usual, f.size())
		if f.size() > mostBoxesTried && !last || f.size() == boxes && foldDepths[level-1].terse {
			continue
		}
		boxes = f.size()
		for narrowing, textWidth := range textWidths {
			for _, sideways := range opts.Direction.choices() {
				if best != nil && boxes > mostBoxesTried {
					break
				}
				p := newPicture(f, opts, textWidth)
				if err := p.layOutToFit(ctx, sideways); err != nil {
					return nil, err
				}
				if cost := p.misfit() + foldCost*float64(level) + 0.12*float64(narrowing); best == nil || cost < bestCost {
					best, bestCost = p, cost
				}
			}
		}
		if bestCost < foldCost*float64(level+1)+0.3 {
			break // even a short picture with nothing else wrong costs that much at the next depth
		}
	}
	best.reportFit(best.figure.size() < usual)
	return best, nil
}

// choices lists whether a picture may run sideways, not sideways, or either.
func (d Direction) choices() []bool {
	if d == "" {
		return []bool{false, true}
	}
	return []bool{d == Right}
}

func (p *picture) layOutToFit(ctx context.Context, sideways bool) error {
	widthAt := func(text float64) float64 { return p.opts.Width.points() * smallPrint / text }
	p.problem.Sideways, p.problem.MaxWidth = sideways, math.Floor(widthAt(leastText))-2*margin
	if p.opts.Engine == Graphviz {
		if err := p.askGraphviz(ctx, graphvizLimit); err != nil {
			return fmt.Errorf("%w; --engine layered draws without it", err)
		}
	} else {
		p.drawing = layout.Layered(p.problem)
	}
	// The text is as large as the width allows, and then as the height does.
	for _, text := range []float64{mostText, 8, 7.5, leastText} {
		p.pageWidth = max(math.Floor(widthAt(text)), math.Ceil(p.drawing.Size.X-0.01)+2*margin)
		if p.legend = newLegend(p, p.pageWidth-2*margin); p.tallness() <= 1 {
			break
		}
	}
	return ctx.Err()
}

// scale is the number of points in each of the picture's units.
func (p *picture) scale() float64 {
	if p.pageWidth == 0 {
		return pointsPer["px"]
	}
	return p.opts.Width.points() / p.pageWidth
}

func (p *picture) textSize() float64 { return smallPrint * p.scale() }

// tallness is the picture's height in pages.
func (p *picture) tallness() float64 {
	return p.size().Y * p.scale() / max(pageHeight, pageAspect*p.opts.Width.points())
}

// misfit weighs what is wrong with an arrangement, against the cost of folding further.
func (p *picture) misfit() float64 {
	cost := 0.5*p.tallness() + 0.12*float64(p.drawing.Wrapped)
	if p.tallness() > 1 {
		cost += 1 + 2*math.Log(p.tallness())
	}
	if p.textSize() < leastText {
		cost += 100 * leastText / p.textSize()
	}
	return cost
}

func (p *picture) reportFit(foldedFurther bool) {
	const advice = "select part of the graph, as with an id and --up, or use --collapse"
	switch width := p.opts.Width; {
	case p.textSize() < leastText:
		p.opts.note("the picture cannot fit %s with text of at least %g pt, and its smallest text is %.1f pt; %s", width, leastText, math.Floor(p.textSize()*10)/10, advice)
	case p.tallness() > 1 && width.Unit != "px":
		p.opts.note("the picture is %s wide, but at %.1f%s it is too tall for a page; %s", width, p.height().Value, width.Unit, advice)
	case foldedFurther:
		p.opts.note("folded more boxes than usual to fit %s", width)
	}
}

// height is that of a fitted picture, in the unit of its width.
func (p *picture) height() Length {
	size := p.size()
	return Length{math.Ceil(p.opts.Width.Value*size.Y/size.X*100) / 100, p.opts.Width.Unit}
}
