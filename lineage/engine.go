package lineage

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/record/record/lineage/internal/graphviz"
	"github.com/record/record/lineage/internal/layout"
)

// An Engine places the boxes of a picture.
type Engine string

// The engines.
const (
	// Auto is Graphviz for a small graph, and Layered for a large one or when Graphviz fails.
	Auto Engine = "auto"
	// Graphviz runs record-graphviz, from beside the running program or from PATH.
	Graphviz Engine = "graphviz"
	// Layered is built in, and takes time near linear in the size of the graph.
	Layered Engine = "layered"
)

// A Direction is the way that a picture's arrows run. The zero value picks whichever brings the
// picture closer to the shape of a page.
type Direction string

// The directions.
const (
	Down  Direction = "down"
	Right Direction = "right"
)

// MaxPictureNodes is the most nodes that [Write] draws as SVG, PNG, PDF or HTML.
const MaxPictureNodes = 50_000

const (
	maxPictureEdges  = 150_000
	maxGraphvizNodes = 5_000
	graphvizLimit    = 2 * time.Minute

	// Auto leaves a graph to Graphviz only while it is likely to answer within seconds.
	autoNodes = 1_500
	autoLines = 6_000 // edges, and their passes through ranks
	autoLimit = 15 * time.Second
)

// arrange makes a picture of a graph and lays it out.
func arrange(ctx context.Context, g *Graph, index map[string]int, opts Options) (*picture, error) {
	switch size := humanize.Comma(int64(len(g.Nodes))); {
	case len(g.Nodes) > MaxPictureNodes:
		return nil, tooLarge("the graph has %s nodes, and a picture holds %s", size, humanize.Comma(MaxPictureNodes))
	case len(g.Edges) > maxPictureEdges:
		return nil, tooLarge("the graph has %s edges, and a picture holds %s", humanize.Comma(int64(len(g.Edges))), humanize.Comma(maxPictureEdges))
	case opts.Engine == Graphviz && len(g.Nodes) > maxGraphvizNodes:
		return nil, tooLarge("the graph has %s nodes, and Graphviz is given at most %s (--engine layered takes more)", size, humanize.Comma(maxGraphvizNodes))
	}
	if opts.Width != (Length{}) {
		return fit(ctx, g, index, opts)
	}
	p := newPicture(newFigure(g, index, opts, foldDepths[0]), opts, fullTextWidth)
	p.problem.Sideways = opts.Direction == Right || opts.Direction == "" && layout.SuitsSideways(p.problem)

	switch {
	case opts.Engine == Graphviz:
		if err := p.askGraphviz(ctx, graphvizLimit); err != nil {
			return nil, fmt.Errorf("%w; --engine layered draws without it", err)
		}
		return p, nil
	case opts.Engine != Layered && len(p.cards) > 0 && len(p.cards) <= autoNodes && len(p.lines)+p.problem.Passes() <= autoLines:
		err := p.askGraphviz(ctx, autoLimit)
		if err == nil || ctx.Err() != nil {
			return p, err
		}
		if !errors.Is(err, graphviz.ErrMissing) {
			opts.note("%v; drew with the layered engine instead", err)
		}
	}
	p.setDrawing(layout.Layered(p.problem))
	return p, nil
}

func (p *picture) askGraphviz(ctx context.Context, limit time.Duration) error {
	plain, err := graphviz.Layout(ctx, p.problem.DOT(), limit)
	if err != nil {
		return err
	}
	drawing, err := p.problem.ReadPlain(plain)
	if err != nil {
		return fmt.Errorf("%s failed: %w", graphviz.Program, err)
	}
	p.setDrawing(drawing)
	return nil
}
