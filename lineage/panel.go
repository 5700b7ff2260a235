package lineage

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/record/record/lineage/internal/canvas"
)

const (
	// smallPrint is the size of the smallest text in a picture.
	smallPrint    = 10.0
	fullTextWidth = 200.0
	padX, padY    = 8.0, 5.0
	signIndent    = signSize + 4
	tagHeight     = 14.0
	asideGap      = 7.0
)

var tagFont = canvas.Font{Size: smallPrint, Bold: true, Colour: canvas.Paper}

// A lettering says how much the boxes of one picture tell, and in how much room.
type lettering struct {
	width  float64
	plain  bool // no ids or loose ends
	terse  bool // no makers or types
	makers bool // more than one actor did the work
}

// A panel is the text of one box, broken into lines.
type panel struct {
	lettering
	box   *box
	lines []line
	size  point
}

type line struct {
	text  string
	font  canvas.Font
	sign  *sign
	aside string // small print after the text
	mark  string // makes the line a tag
}

func (l line) height() float64 {
	if l.mark != "" {
		return tagHeight + 3
	}
	return math.Round(l.font.Size * 1.25)
}

// roomFor allows for a reader's font being a little wider than the one measured.
func roomFor(width float64) float64 { return math.Ceil(width * 1.03) }

func (p *panel) add(l line, width float64) {
	p.lines = append(p.lines, l)
	p.size = pt(max(p.size.X, roomFor(width)+2*padX), p.size.Y+l.height())
}

// addText takes up to limit lines at the full width, and more in a narrower panel.
func (p *panel) addText(text string, font canvas.Font, limit int) {
	if text == "" {
		return
	}
	for _, text := range font.Wrap(clip(text, 120*limit), p.width, int(math.Ceil(float64(limit)*fullTextWidth/p.width))) {
		p.add(line{text: text, font: font}, font.Width(text))
	}
}

// addFacts fills lines with short facts, the first after a sign if there is one.
func (p *panel) addFacts(facts []string, sign *sign, font canvas.Font) {
	for len(facts) > 0 {
		indent, n := signIndent*float64(oneIf(sign != nil)), 1
		for n < len(facts) && indent+font.Width(strings.Join(facts[:n+1], separator)) <= p.width {
			n++
		}
		for _, text := range font.Wrap(strings.Join(facts[:n], separator), p.width-indent, int(math.Ceil(fullTextWidth/p.width))) {
			p.add(line{text: text, font: font, sign: sign}, indent+font.Width(text))
			sign, indent = nil, 0
		}
		facts = facts[n:]
	}
}

// addAside puts short facts on the line of a short name, if they fit there.
func (p *panel) addAside(facts []string, font canvas.Font) bool {
	if len(p.lines) != 1 {
		return false
	}
	text := strings.Join(facts, separator)
	width := roomFor(p.lines[0].font.Width(p.lines[0].text)) + asideGap + font.Width(text)
	if width > p.width*(0.8+0.25*float64(oneIf(len(facts) == 1))) {
		return false
	}
	p.lines[0].aside, p.size.X = text, roomFor(width)+2*padX
	return true
}

func (p *panel) smallFont() canvas.Font {
	if p.box.colours().paper == canvas.Navy {
		return canvas.Font{Size: smallPrint, Colour: canvas.SlatePale}
	}
	return canvas.Font{Size: smallPrint, Colour: canvas.Muted}
}

// noteFont is for something amiss. A filled box has only one colour of text.
func (p *panel) noteFont(colour canvas.Colour) canvas.Font {
	if p.box.colours().paper == canvas.Navy {
		return canvas.Font{Size: smallPrint, Bold: true, Colour: canvas.AmberPale}
	}
	return canvas.Font{Size: smallPrint, Colour: colour}
}

// newFrame is the text of a box that is drawn around its result, which says that all went well.
func newFrame(b *box, with lettering) *panel {
	p := &panel{lettering: with, box: b, size: pt(0, 2*padY-3)}
	if with.plain {
		p.addText(b.name(), p.smallFont(), 2)
	} else {
		p.addText(joinWords(b.ID, b.name()), p.smallFont(), 2)
	}
	p.addNotes()
	return p
}

func newPanel(b *box, with lettering) *panel {
	p := &panel{lettering: with, box: b, size: pt(0, 2*padY)}
	l, small := b.colours(), p.smallFont()
	font := canvas.Font{Size: 11.5, Bold: b.shape() != Need, Colour: canvas.Black}
	if l.paper == canvas.Navy {
		font.Colour = canvas.Paper
	} else if b.Pruned {
		font.Colour = canvas.Grey
	}
	name, under := b.heading()
	if many := "(" + count(b.Count, b.noun()) + ")"; b.Count == 0 || b.Kind == Group {
		p.addText(name, font, 3)
	} else if font.Width(name+" "+many) <= p.width {
		p.addText(name+" "+many, font, 1)
	} else {
		p.addText(name, font, 3)
		p.addText(many, font, 1)
	}
	p.addText(under, small, 2)

	facts, signed := p.facts()
	if signed {
		p.addFacts(facts, &l.sign, small)
	} else if len(facts) > 0 && !p.addAside(facts, small) {
		// The first fact is the id, which is too short for a line of its own.
		if small.Width(strings.Join(facts, separator)) > p.width && p.addAside(facts[:1], small) {
			facts = facts[1:]
		}
		p.addFacts(facts, nil, small)
	}
	if b.shape() == Group {
		p.addText(b.tally(), small, 3)
	}
	if n := len(b.Reproduced); n > 0 && n < b.Count {
		p.addFacts([]string{humanize.Comma(int64(n)) + " reproduced"}, &tick, small)
	} else if n > 0 {
		p.addFacts([]string{"reproduced"}, &tick, small)
	}
	p.addNotes()
	return p
}

func (b *box) noun() string {
	switch {
	case b.Kind != Artifact || b.Path == "" && (b.Count == 0 || b.Agent != "" || !strings.ContainsAny(b.Label, "./")):
		return string(b.Kind)
	case b.Namespace != "":
		return "dataset"
	}
	return "file"
}

// facts returns the small print under a name. It starts with the status, and is then signed, unless all went well.
func (p *panel) facts() (facts []string, signed bool) {
	b := p.box
	add := func(wanted bool, fact string) {
		if wanted && fact != "" {
			facts = append(facts, canvas.OneLine(clip(fact, 80)))
		}
	}
	if b.Kind == Group {
		if p.plain && b.Need != "" {
			return []string{b.Status, count(b.Count-1, "artifact")}, true
		}
		add(true, b.facts())
		add(b.shape() != Group && b.Status != accepted, b.tally())
		return facts, b.shape() == Group || b.Status != accepted
	}
	signed = b.Status != accepted && b.Status != fulfilled
	add(signed, b.Status)
	add(!p.plain && b.Count == 0, b.ID)
	add(!p.terse && b.standsIn != "", "for "+b.standsIn)
	add(!p.terse && p.makers && b.Kind != Need, b.By())
	add(!p.terse && b.Kind == Artifact && b.Path == "" && b.Status == accepted && !slices.Contains([]string{"source", "dataset"}, b.Type) && path.Ext(b.Label) == "", b.kindIfNew())
	add(b.exposed != "", "exposed "+b.exposed)
	add(b.older.count > 0 && b.older.marked == nil, "+"+humanize.Comma(int64(b.older.count))+" older")
	return facts, signed
}

// addNotes tells of whatever is amiss, or is not drawn.
func (p *panel) addNotes() {
	b := p.box
	marks, words := b.markWords()
	for i, mark := range marks {
		p.add(line{text: words[i], mark: mark}, tagWidth(words[i]))
	}
	why := b.look().ink
	if b.Reason == "" && len(b.Remarks) > 0 {
		why = cmp.Or(markLooks[b.Remarks[0].Mark].ink, why)
	}
	p.addText(b.why(), p.noteFont(why), 3)
	p.addText(b.emptyAttempts(), p.noteFont(canvas.Red), 1)
	if b.older.marked != nil {
		var tally []string
		for _, mark := range slices.Sorted(maps.Keys(b.older.marked)) {
			tally = append(tally, humanize.Comma(int64(b.older.marked[mark]))+" "+mark)
		}
		p.addText("+"+humanize.Comma(int64(b.older.count))+" older: "+strings.Join(tally, ", "), p.noteFont(canvas.Amber), 2)
	}
	for _, note := range []struct {
		holds bool
		text  string
	}{{b.outdated, "older version"}, {b.edited, "edited since it was made"}, {b.InputsChanged, "inputs changed during the run"}} {
		if note.holds {
			p.addText(note.text, p.noteFont(canvas.Amber), 1)
		}
	}
	if !p.plain {
		p.addText(b.looseEnds(), p.smallFont(), 2)
	}
}

func (p *panel) draw(c canvas.Canvas, corner point) {
	at := corner.Add(pt(padX, padY))
	for _, l := range p.lines {
		baseline := at.Add(pt(0, l.font.Size*0.96))
		switch {
		case l.mark != "":
			drawTag(c, at.Add(pt(0, 2.5)), l.mark, l.text)
		case l.sign != nil:
			l.sign.draw(c, at.Add(pt(0, 1.2)), p.noteFont(p.box.look().ink).Colour)
			c.Text(baseline.Add(pt(signIndent, 0)), l.text, l.font)
		default:
			c.Text(baseline, l.text, l.font)
		}
		if l.aside != "" {
			c.Text(baseline.Add(pt(roomFor(l.font.Width(l.text))+asideGap, 0)), l.aside, p.smallFont())
		}
		at.Y += l.height()
	}
}

func tagWidth(text string) float64 { return roomFor(tagFont.Width(text)) + 8 }

func drawTag(c canvas.Canvas, corner point, mark, text string) {
	c.Rect(corner, pt(tagWidth(text), tagHeight), 2, canvas.Ink{Fill: markLooks[mark].ink})
	c.Text(corner.Add(pt(4, 10.6)), text, tagFont)
}
