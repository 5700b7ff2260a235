package lineage

import "github.com/record/record/lineage/internal/canvas"

const (
	frameInset  = 4.0
	stackOffset = 3.5 // of the sheet behind a group
)

// A card is what a layout places: a box, or a fulfilled need or an imported job drawn as a frame around its only
// artifact. Frames halve the cards of a run in which all went well.
type card struct {
	frame, body *panel
}

func (k card) size() point {
	switch {
	case k.frame != nil:
		return pt(max(k.frame.size.X, k.body.size.X)+2*frameInset, k.frame.size.Y+k.body.size.Y+frameInset)
	case k.body.box.stacked():
		return k.body.size.Add(pt(stackOffset, stackOffset))
	}
	return k.body.size
}

func (k card) draw(c canvas.Canvas, centre point) {
	size := k.size()
	corner := centre.Add(pt(-size.X/2, -size.Y/2))
	if k.frame != nil {
		k.frame.drawBox(c, corner, size, pt(frameInset, -1))
		corner, size = corner.Add(pt(frameInset, k.frame.size.Y)), pt(size.X-2*frameInset, k.body.size.Y)
	}
	if k.body.box.stacked() {
		corner, size = corner.Add(pt(0, stackOffset)), k.body.size
	}
	k.body.drawBox(c, corner, size, point{})
}

func (p *panel) drawBox(c canvas.Canvas, corner, size, inset point) {
	b := p.box
	tooltip, attributes := "", []string{"class", "node", "data-status", b.Status}
	if b.isLost() {
		attributes[1] += " lost"
	}
	if !p.plain {
		tooltip, attributes = b.ID+" "+clip(b.Label, 1000)+" ("+clip(b.Status, 40)+")", append(attributes, "data-id", b.ID)
	}
	c.Group(tooltip, attributes, func() {
		o := outline{b.shape(), b.colours(), b.stacked(), b.focus}
		if inset != (point{}) {
			o.shape = Need // a frame's corners must leave room for those of its result
		}
		o.draw(c, corner, size)
		p.draw(c, corner.Add(inset))
	})
}

// An outline has square corners for an artifact and round ones for a need or a step. That of
// several has a sheet behind it.
type outline struct {
	shape NodeKind
	look
	stacked, focus bool
}

func (o outline) draw(c canvas.Canvas, corner, size point) {
	ink, radius := canvas.Ink{Fill: o.paper, Stroke: o.ink, Width: 1, Dash: o.dash}, 1.5
	switch o.shape {
	case Need:
		radius = min(6, size.Y/2)
	case Step:
		radius = min(11, size.Y/2)
	}
	if o.stacked {
		c.Group("", []string{"class", "sheet"}, func() {
			behind := canvas.Ink{Fill: canvas.Paper, Stroke: o.ink, Width: 1, Dash: o.dash}
			if o.paper == canvas.Navy {
				behind.Fill, behind.Stroke = canvas.Slate, canvas.Slate
			}
			c.Rect(corner.Add(pt(stackOffset, -stackOffset)), size, radius, behind)
		})
	}
	if o.focus {
		ink.Width = 2.6
	}
	c.Rect(corner, size, radius, ink)
}
