package lineage

import (
	"bufio"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/lineage/internal/canvas"
	"github.com/record/record/lineage/internal/viewer"
)

// pageData is every record of a graph, and where to look for each in its figure.
type pageData struct {
	*Graph
	Groups []*Node           `json:"groups"`
	Hosts  map[string]string `json:"hosts"`
	Newer  map[string]string `json:"newer"`
	Lost   []string          `json:"lost"`
}

func (p *picture) writeHTML(w *bufio.Writer) error {
	data := pageData{Graph: p.graph, Hosts: p.hosts, Newer: p.newer}
	for i := range p.graph.Nodes {
		if n := &p.graph.Nodes[i]; n.isLost() {
			data.Lost = append(data.Lost, n.ID)
		}
	}
	for _, b := range p.boxes {
		if b != nil && b.Count > 0 && b.Kind != Group {
			group := b.Node
			name, _ := b.heading()
			group.Label, group.Path, group.Attempts, group.Reproduced = name+" ("+count(b.Count, b.noun())+")", "", nil, nil
			data.Groups = append(data.Groups, &group)
		}
	}
	return viewer.Write(w, viewer.Page{
		Title: p.title(), Summary: p.summary(), Colours: canvas.Variables(),
		Drawing: func() error {
			svg := canvas.NewSVG(w, canvas.Sheet{Size: p.drawing.Size.Add(pt(2*margin, 2*margin)), Title: "The drawing", InPage: true})
			p.drawGraph(svg, pt(margin, margin))
			svg.End()
			return nil
		},
		Legend: func() error {
			legend := legend{size: pt(viewer.LegendWidth, 8)}
			legend.addEntries(legendEntries(p))
			svg := canvas.NewSVG(w, canvas.Sheet{Size: legend.size.Add(pt(2, 0)), Title: "Legend", InPage: true})
			legend.draw(svg, pt(1, 0))
			svg.End()
			return nil
		},
		Graph: func() error {
			// With < escaped, no label can end the script element that holds the data.
			return json.MarshalWrite(w, data, json.Deterministic(true), jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true))
		},
	})
}
