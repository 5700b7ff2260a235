package lineage

import (
	"maps"
	"slices"
	"strings"

	"github.com/record/record/lineage/internal/canvas"
	"github.com/record/record/lineage/internal/layout"
)

const (
	legendRow    = 20.0
	sampleWidth  = 24.0
	sampleHeight = 14.0
)

var legendFont = canvas.Font{Size: smallPrint, Colour: canvas.Muted}

// A legend explains the signs that occur in one picture, under its caption.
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
	if !p.opts.Plain || p.opts.Title != "" {
		l.addText(p.title(), canvas.Font{Size: 12, Bold: true, Colour: canvas.Black})
	}
	if !p.opts.Plain {
		l.addText(p.summary(), legendFont)
	}
	l.size.Y += 4
	l.addEntries(legendEntries(p))
	return l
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
	for _, text := range font.Wrap(text, l.size.X/1.03, 8) {
		l.write(pt(0, l.size.Y+font.Size), text, font)
		l.size.Y += font.Size + 4
	}
}

func (l *legend) addEntries(entries []entry) {
	x := 0.0
	for _, e := range entries {
		width := e.width + 6 + roomFor(legendFont.Width(e.text))
		if x > 0 && x+width > l.size.X {
			x, l.size.Y = 0, l.size.Y+legendRow
		}
		at := pt(x, l.size.Y)
		l.parts = append(l.parts, func(c canvas.Canvas, origin point) { e.sample(c, origin.Add(at)) })
		for i, text := range legendFont.Wrap(e.text, (l.size.X-e.width-6)/1.03, 3) {
			l.size.Y += 12 * float64(min(i, 1))
			l.write(pt(x+e.width+6, l.size.Y+10.5), text, legendFont)
		}
		x += width + 14
	}
	l.size.Y += sampleHeight + 1
}

func legendEntries(p *picture) (entries []entry) {
	statuses := map[NodeKind]map[string]bool{Artifact: {}, Step: {}, Need: {}, Group: {}}
	marks, styles := map[string]int{}, map[int]bool{}
	var stacked, older bool
	nouns, frames := map[string]bool{}, map[NodeKind]bool{}
	for _, k := range p.cards {
		b := k.body.box
		statuses[b.shape()][b.Status] = true
		if k.frame != nil {
			frames[k.frame.box.Kind] = true
		}
		stacked, older = stacked || b.stacked() && b.shape() != Group, older || b.older.count > 0
		if b.shape() == Artifact && b.Status == accepted {
			nouns[b.noun()] = true
		}
		maps.Copy(marks, b.marked())
	}
	for _, e := range p.problem.Edges {
		styles[e.Style] = true
	}
	for _, shape := range []NodeKind{Artifact, Step, Need, Group} {
		for _, status := range slices.SortedFunc(maps.Keys(statuses[shape]), statusOrder) {
			e := statusEntry(shape, lookAs(shape, status))
			if shape == Artifact && status == accepted && !nouns[string(Artifact)] && !nouns[string(Group)] {
				e.text = strings.Join(slices.Sorted(maps.Keys(nouns)), " or ")
			}
			entries = append(entries, e)
		}
	}
	if frames[Step] {
		entries = append(entries, frameEntry("step, around its output", lookAs(Step, accepted)))
	}
	if frames[Need] {
		entries = append(entries, frameEntry("fulfilled need, around its result", lookOf(fulfilled)))
	}
	if stacked {
		entries = append(entries, entry{"several alike", sampleWidth, func(c canvas.Canvas, at point) {
			outline{shape: Artifact, look: lookOf(""), stacked: true}.draw(c, at.Add(pt(0, stackOffset)), pt(sampleWidth-stackOffset, sampleHeight-stackOffset))
		}})
	}
	if older {
		font := canvas.Font{Size: smallPrint, Bold: true, Colour: canvas.Muted}
		entries = append(entries, entry{"versions not drawn", font.Width("+N older"), func(c canvas.Canvas, at point) { c.Text(at.Add(pt(0, 10.5)), "+N older", font) }})
	}
	for _, mark := range markNames {
		if marks[mark] > 0 {
			entries = append(entries, markEntry(mark, p.cards))
		}
	}
	for _, style := range slices.Sorted(maps.Keys(styles)) {
		entries = append(entries, arrowEntry(edgeLooks[style]))
	}
	return entries
}

func statusEntry(shape NodeKind, l look) entry {
	text, signed := canvas.OneLine(clip(l.status, 24))+" "+string(shape), shape == Group || l.status != accepted && l.status != fulfilled
	if shape == Step && !signed {
		text = string(Step)
	}
	if l.gloss != "" {
		text += " (" + l.gloss + ")"
	}
	return entry{text, sampleWidth + stackOffset*float64(oneIf(shape == Group)), func(c canvas.Canvas, at point) {
		outline{shape: shape, look: l, stacked: shape == Group}.draw(c, at, pt(sampleWidth, sampleHeight))
		if signed {
			l.sign.draw(c, at.Add(pt((sampleWidth-signSize)/2, (sampleHeight-signSize)/2)), l.ink)
		}
	}}
}

// markEntry spells a mark in capitals only if some box does.
func markEntry(mark string, cards []card) entry {
	text := mark
	if slices.ContainsFunc(cards, func(k card) bool { return k.body.box.Count < 2 && k.body.box.marked()[mark] > 0 }) {
		text = strings.ToUpper(mark)
	}
	return entry{markLooks[mark].gloss, tagWidth(text), func(c canvas.Canvas, at point) { drawTag(c, at, mark, text) }}
}

func frameEntry(text string, frame look) entry {
	return entry{text, sampleWidth, func(c canvas.Canvas, at point) {
		result := lookOf(accepted)
		c.Rect(at, pt(sampleWidth, sampleHeight), 4, canvas.Ink{Fill: frame.paper, Stroke: frame.ink, Width: 1})
		c.Rect(at.Add(pt(3, 6)), pt(sampleWidth-6, 5.5), 0.5, canvas.Ink{Fill: result.paper, Stroke: result.ink, Width: 1})
	}}
}

func arrowEntry(look edgeLook) entry {
	return entry{look.gloss, sampleWidth, func(c canvas.Canvas, at point) {
		start, end := at.Add(pt(0, sampleHeight/2)), at.Add(pt(sampleWidth-layout.ArrowLength, sampleHeight/2))
		drawArrow(c, []point{start, start, end, end}, end.Add(pt(layout.ArrowLength, 0)), look)
	}}
}
