package lineage

import (
	"bufio"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/lineage/internal/canvas"
	"github.com/record/record/lineage/internal/viewer"
)

func writeHTML(w *bufio.Writer, p *picture) error {
	return viewer.Write(w, viewer.Page{
		Title: p.graph.title(), Summary: p.graph.Summary(), Colours: canvas.Variables(),
		Drawing: func() error {
			svg := canvas.NewSVG(w, p.drawing.Size.Add(pt(2*margin, 2*margin)), "", true)
			p.drawGraph(svg, pt(margin, margin))
			svg.End()
			return nil
		},
		Legend: func() error {
			legend := legend{size: pt(viewer.LegendWidth, 6)}
			legend.addRows(p)
			svg := canvas.NewSVG(w, legend.size, "Legend", true)
			legend.draw(svg, point{})
			svg.End()
			return nil
		},
		Graph: func() error {
			// With < escaped, no label can end the script element that holds the data.
			return json.MarshalWrite(w, p.graph, json.Deterministic(true), jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true))
		},
	})
}
