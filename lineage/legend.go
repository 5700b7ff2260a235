package lineage

import (
	"maps"
	"slices"

	"github.com/record/record/lineage/internal/canvas"
	"github.com/record/record/lineage/internal/layout"
)

const (
	legendRow    = 22.0
	legendIndent = 56.0
	sampleWidth  = 28.0
	sampleHeight = 16.0
)

var (
	legendFont  = canvas.Font{Size: 10, Colour: canvas.Muted}
	headingFont = canvas.Font{Size: 10, Bold: true, Colour: canvas.Black}
)

// A legend explains the looks that occur in one picture, under its caption.
type legend struct {
	parts []func(c canvas.Canvas, origin point)
	size  point
}

// An entry is a sample and what it means.
type entry struct {
	text   string
	width  float64
	sample func(c canvas.Canvas, corner point)
}

func newLegend(p *picture, width float64) legend {
	l := legend{size: pt(width, 8)}
	l.parts = append(l.parts, func(c canvas.Canvas, origin point) {
		c.Lines([]point{origin, origin.Add(pt(width, 0))}, canvas.Ink{Stroke: canvas.Slate, Width: 0.5})
	})
	l.addText(p.graph.title(), canvas.Font{Size: 12, Bold: true, Colour: canvas.Black})
	l.addText(p.graph.Summary(), legendFont)
	l.size.Y += 8
	l.addRows(p)
	return l
}

func (l *legend) addRows(p *picture) {
	for _, row := range legendRows(p) {
		l.addRow(row.heading, row.entries)
	}
}

func (l *legend) draw(c canvas.Canvas, origin point) {
	for _, part := range l.parts {
		part(c, origin)
	}
}

func (l *legend) write(at point, text string, font canvas.Font) {
	l.parts = append(l.parts, func(c canvas.Canvas, origin point) { c.Text(origin.Add(at), text, font) })
}

func (l *legend) addText(text string, font canvas.Font) {
	for _, text := range font.Wrap(text, l.size.X, 4) {
		l.write(pt(0, l.size.Y+font.Size), text, font)
		l.size.Y += font.Size + 4
	}
}

func (l *legend) addRow(heading string, entries []entry) {
	l.write(pt(0, l.size.Y+11.5), heading, headingFont)
	x := legendIndent
	for _, e := range entries {
		width := e.width + 6 + legendFont.Width(e.text)
		if x > legendIndent && x+width > l.size.X {
			x, l.size.Y = legendIndent, l.size.Y+legendRow
		}
		at := pt(x, l.size.Y)
		l.parts = append(l.parts, func(c canvas.Canvas, origin point) { e.sample(c, origin.Add(at)) })
		l.write(at.Add(pt(e.width+6, 11.5)), e.text, legendFont)
		x += width + 18
	}
	l.size.Y += legendRow
}

type headedRow struct {
	heading string
	entries []entry
}

func legendRows(p *picture) []headedRow {
	statuses := map[NodeKind]map[string]bool{Artifact: {}, Need: {}, Step: {}, Group: {}}
	marks, styles, framed := map[string]bool{}, map[int]bool{}, false
	for _, k := range p.cards {
		n := k.body.node
		statuses[n.Kind][n.Status] = true
		framed = framed || k.frame != nil
		for _, name := range n.Names() {
			marks[name] = true
		}
	}
	for _, e := range p.problem.Edges {
		styles[e.Style] = true
	}
	rows := []headedRow{{heading: "Artifacts"}, {heading: "Needs"}, {heading: "Groups"}, {heading: "Marks"}, {heading: "Arrows"}}
	if framed {
		rows[1].entries = []entry{{"fulfilled, around its result", sampleWidth, drawFrameSample}}
	}
	for i, kind := range []NodeKind{Artifact, Need, Group} {
		for _, status := range slices.SortedFunc(maps.Keys(statuses[kind]), statusOrder) {
			rows[i].entries = append(rows[i].entries, statusEntry(kind, lookOf(status)))
		}
	}
	for _, name := range markNames {
		if marks[name] {
			rows[3].entries = append(rows[3].entries, entry{markLooks[name].gloss, tagWidth(name), func(c canvas.Canvas, at point) {
				drawTag(c, at.Add(pt(0, 2)), name)
			}})
		}
	}
	for _, style := range slices.Sorted(maps.Keys(styles)) {
		rows[4].entries = append(rows[4].entries, arrowEntry(edgeLooks[style]))
	}
	return slices.DeleteFunc(rows, func(r headedRow) bool { return len(r.entries) == 0 })
}

func statusEntry(kind NodeKind, l look) entry {
	text := canvas.OneLine(clip(l.status, 24))
	if l.gloss != "" {
		text += " (" + l.gloss + ")"
	}
	return entry{text, sampleWidth + 2, func(c canvas.Canvas, at point) {
		drawOutline(c, kind, l, at, pt(sampleWidth, sampleHeight), false)
		l.sign.draw(c, at.Add(pt((sampleWidth-signSize)/2, (sampleHeight-signSize)/2)), l.ink)
	}}
}

func drawFrameSample(c canvas.Canvas, at point) {
	need, result := lookOf("fulfilled"), lookOf("accepted")
	c.Rect(at, pt(sampleWidth, sampleHeight), 4, canvas.Ink{Fill: need.paper, Stroke: need.ink, Width: 1})
	c.Rect(at.Add(pt(3, 7)), pt(sampleWidth-6, 6), 0.5, canvas.Ink{Fill: result.paper, Stroke: result.ink, Width: 1})
}

func arrowEntry(look edgeLook) entry {
	return entry{look.gloss, sampleWidth + 2, func(c canvas.Canvas, at point) {
		start, end := at.Add(pt(0, sampleHeight/2)), at.Add(pt(sampleWidth-layout.ArrowLength, sampleHeight/2))
		drawArrow(c, []point{start, start, end, end}, end.Add(pt(layout.ArrowLength, 0)), look)
	}}
}
