package lineage

import (
	"cmp"
	"math"
	"strings"

	"github.com/record/record/lineage/internal/canvas"
)

const (
	textWidth   = 200.0
	padX, padY  = 9.0, 6.0
	signIndent  = signSize + 4
	frameInset  = 4.0
	stackOffset = 4.0 // of the sheet behind a group
	tagHeight   = 12.0
)

var tagFont = canvas.Font{Size: 8, Bold: true, Colour: canvas.Paper}

// A panel is the text of one node, broken into lines.
type panel struct {
	node  *Node
	lines []line
	size  point
}

type line struct {
	text   string
	font   canvas.Font
	signed bool
	tags   []string
}

func (l line) height() float64 {
	if l.tags != nil {
		return tagHeight + 3
	}
	return math.Round(l.font.Size * 1.28)
}

func (p *panel) add(l line, width float64) {
	p.lines = append(p.lines, l)
	// The margin allows for a reader's font being a little wider than the one measured.
	p.size = pt(max(p.size.X, math.Ceil(width*1.02)+2*padX), p.size.Y+l.height())
}

func (p *panel) addText(text string, font canvas.Font, limit int) {
	for _, text := range font.Wrap(clip(text, 120*limit), textWidth, limit) {
		p.add(line{text: text, font: font}, font.Width(text))
	}
}

// addFacts sets the sign of the node's status before its facts. The last fact, which is the one
// that can be long, moves to a line of its own if it must.
func (p *panel) addFacts(font canvas.Font) {
	facts, last := clip(p.node.facts(), 200), ""
	if parts := strings.SplitN(facts, separator, 3); len(parts) == 3 && signIndent+font.Width(facts) > textWidth {
		facts, last = joinWords(parts[0], parts[1]), parts[2]
	}
	for _, text := range font.Wrap(facts, textWidth-signIndent, 1) {
		p.add(line{text: text, font: font, signed: true}, signIndent+font.Width(text))
	}
	p.addText(last, font, 1)
}

func (p *panel) addTags(names []string) {
	for len(names) > 0 {
		n, width := 0, 0.0
		for ; n < len(names) && width+tagWidth(names[n]) <= textWidth; n++ {
			width += tagWidth(names[n]) + 3
		}
		p.add(line{tags: names[:n]}, width)
		names = names[n:]
	}
}

func newPanel(n *Node, framing bool) *panel {
	p := &panel{node: n, size: pt(0, 2*padY)}
	name := canvas.Font{Size: 12, Bold: true, Colour: canvas.Black}
	small := canvas.Font{Size: 10, Colour: canvas.Muted}
	note := canvas.Font{Size: 10, Colour: n.look().ink}
	if n.Reason == "" && len(n.Remarks) > 0 {
		note.Colour = cmp.Or(markLooks[n.Remarks[0].Mark].ink, note.Colour)
	}
	if n.Kind == Need {
		name = canvas.Font{Size: 11, Colour: canvas.Black}
	}
	if n.Pruned {
		name.Colour, small.Colour = canvas.Grey, canvas.Grey
	}
	if framing {
		// The result inside the frame says that the need is fulfilled.
		p.size.Y -= 3
		p.addText(joinWords(n.ID, n.name()), small, 2)
	} else {
		p.addText(n.name(), name, 3)
		if n.Kind == Artifact {
			p.addText(n.kindIfNew(), small, 1)
		}
		p.addFacts(small)
	}
	p.addText(n.tally(), small, 3)
	p.addText(n.emptyAttempts(), canvas.Font{Size: 10, Colour: canvas.Red}, 1)
	p.addTags(n.Names())
	p.addText(n.why(), note, 3)
	p.addText(n.looseEnds(), canvas.Font{Size: 10, Colour: canvas.Blue}, 2)
	return p
}

func (p *panel) draw(c canvas.Canvas, corner point) {
	at := corner.Add(pt(padX, padY))
	for _, l := range p.lines {
		indent := 0.0
		if l.signed {
			indent = signIndent
			look := p.node.look()
			look.sign.draw(c, at.Add(pt(0, 1.5)), look.ink)
		}
		if l.text != "" {
			c.Text(at.Add(pt(indent, l.font.Size)), l.text, l.font)
		}
		tagAt := at.Add(pt(0, 3))
		for _, name := range l.tags {
			drawTag(c, tagAt, name)
			tagAt.X += tagWidth(name) + 3
		}
		at.Y += l.height()
	}
}

func tagWidth(name string) float64 { return math.Ceil(tagFont.Width(strings.ToUpper(name))) + 8 }

func drawTag(c canvas.Canvas, corner point, name string) {
	c.Rect(corner, pt(tagWidth(name), tagHeight), 2, canvas.Ink{Fill: markLooks[name].ink})
	c.Text(corner.Add(pt(4, 9)), strings.ToUpper(name), tagFont)
}

// A card is one box of a picture: a node, or a fulfilled need drawn as a frame around its only
// artifact. Frames halve the boxes of a run in which all went well.
type card struct {
	frame, body *panel
}

func (k card) size() point {
	switch {
	case k.frame != nil:
		return pt(max(k.frame.size.X, k.body.size.X)+2*frameInset, k.frame.size.Y+k.body.size.Y+frameInset)
	case k.body.node.Kind == Group:
		return k.body.size.Add(pt(stackOffset, stackOffset))
	}
	return k.body.size
}

func (k card) draw(c canvas.Canvas, centre point, focus map[string]bool) {
	size := k.size()
	corner := centre.Add(pt(-size.X/2, -size.Y/2))
	if k.frame != nil {
		drawNode(c, k.frame.node, corner, size, focus, func() { k.frame.draw(c, corner.Add(pt(frameInset, -1.5))) })
		corner, size = corner.Add(pt(frameInset, k.frame.size.Y)), pt(size.X-2*frameInset, k.body.size.Y)
	}
	if k.body.node.Kind == Group {
		corner, size = corner.Add(pt(0, stackOffset)), k.body.size
	}
	drawNode(c, k.body.node, corner, size, focus, func() { k.body.draw(c, corner) })
}

func drawNode(c canvas.Canvas, n *Node, corner, size point, focus map[string]bool, content func()) {
	class := "node"
	if n.isLost() {
		class += " lost"
	}
	tooltip := n.ID + " " + clip(n.Label, 1000) + " (" + clip(n.Status, 40) + ")"
	c.Group(tooltip, []string{"class", class, "data-id", n.ID, "data-status", n.Status}, func() {
		drawOutline(c, n.Kind, n.look(), corner, size, focus[n.ID])
		content()
	})
}

// drawOutline gives needs round corners, artifacts square ones, and groups a sheet behind.
func drawOutline(c canvas.Canvas, kind NodeKind, l look, corner, size point, focus bool) {
	ink, radius := canvas.Ink{Fill: l.paper, Stroke: l.ink, Width: 1.3, Dash: l.dash}, 1.5
	switch kind {
	case Need:
		ink.Width, radius = 1, min(9, size.Y/2)
	case Group:
		c.Rect(corner.Add(pt(stackOffset, -stackOffset)), size, radius, ink)
	}
	if focus {
		ink.Width = 3
	}
	c.Rect(corner, size, radius, ink)
}
