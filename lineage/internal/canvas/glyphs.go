package canvas

import (
	"bytes"
	"cmp"
	"image"
	"image/png"
	"math"
	"slices"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/draw"
	"golang.org/x/image/math/fixed"
)

// A typesetter shapes text in the built-in fonts, and in the machine's own where those lack a
// character.
type typesetter struct {
	faces     [2]*font.Face
	face      *font.Face
	installed installedFonts
	segmenter shaping.Segmenter
	shaper    shaping.HarfbuzzShaper
	wrapper   shaping.LineWrapper
	missing   []rune
}

// Missing returns the characters that no font on this machine could draw.
func (t *typesetter) Missing() string {
	slices.Sort(t.missing)
	return string(slices.Compact(t.missing))
}

// ResolveFace implements [shaping.Fontmap].
func (t *typesetter) ResolveFace(r rune) *font.Face {
	if _, ok := t.face.NominalGlyph(r); ok {
		return t.face
	}
	return cmp.Or(t.installed.with(r), t.face)
}

// shape returns the runs of one line from left to right.
func (t *typesetter) shape(text []rune, f Font) []shaping.Output {
	if t.faces[f.weight()] == nil {
		t.faces[f.weight()] = font.NewFace(builtIn()[f.weight()])
	}
	t.face = t.faces[f.weight()]
	var runs []shaping.Output
	for _, input := range t.segmenter.Split(shaping.Input{Text: text, RunEnd: len(text), Size: fixed.I(shapingSize)}, t) {
		runs = append(runs, t.shaper.Shape(input))
	}
	lines, _ := t.wrapper.WrapParagraph(shaping.WrapConfig{}, math.MaxInt32>>7, text, shaping.NewSliceIterator(runs))
	if len(lines) == 0 {
		return nil
	}
	slices.SortFunc(lines[0], func(a, b shaping.Output) int { return cmp.Compare(a.VisualIndex, b.VisualIndex) })
	return lines[0]
}

// shapingSize is large because the shaper rounds a size up to a whole number.
const shapingSize = 100

// A tracer takes the outlines of characters as a path.
type tracer interface {
	MoveTo(x, y float64)
	LineTo(x, y float64)
	CubicTo(x1, y1, x2, y2, x, y float64)
}

// set traces one line of text. Colour emoji have no outline, so they go to bitmap, or are missing if that is nil.
func (t *typesetter) set(at Point, text string, f Font, path tracer, bitmap func(data []byte, corner, size Point)) {
	runes := []rune(text)
	unit := f.Size / shapingSize / 64
	for _, run := range t.shape(runes, f) {
		for _, g := range run.Glyphs {
			emoji, isEmoji := run.Face.GlyphDataBitmap(g.GlyphID)
			if isEmoji = isEmoji && emoji.Format == font.PNG; g.GlyphID == 0 || isEmoji && bitmap == nil {
				t.missing = append(t.missing, runes[g.TextIndex()])
			}
			origin := at.Add(Point{X: float64(g.XOffset) * unit, Y: -float64(g.YOffset) * unit})
			if isEmoji && bitmap != nil {
				corner := origin.Add(Point{X: float64(g.XBearing) * unit, Y: -float64(g.YBearing) * unit})
				bitmap(emoji.Data, corner, Point{X: float64(g.Width) * unit, Y: -float64(g.Height) * unit})
			} else if outline, ok := run.Face.GlyphDataOutline(g.GlyphID); ok {
				trace(path, outline, origin, f.Size/float64(run.Face.Upem()))
			}
			if runes[g.TextIndex()] == ' ' {
				// A space stays in the font before it, and an emoji font's space is very wide.
				at.X += f.Width(" ")
			} else {
				at.X += float64(g.Advance) * unit
			}
		}
	}
}

func trace(path tracer, glyph font.GlyphOutline, origin Point, scale float64) {
	var last Point
	for _, s := range glyph.Segments {
		var x, y [3]float64
		for i, arg := range s.Args {
			x[i], y[i] = origin.X+float64(arg.X)*scale, origin.Y-float64(arg.Y)*scale
		}
		switch s.Op {
		case opentype.SegmentOpMoveTo:
			path.MoveTo(x[0], y[0])
		case opentype.SegmentOpLineTo:
			path.LineTo(x[0], y[0])
		case opentype.SegmentOpQuadTo:
			path.CubicTo((last.X+2*x[0])/3, (last.Y+2*y[0])/3, (x[1]+2*x[0])/3, (y[1]+2*y[0])/3, x[1], y[1])
		case opentype.SegmentOpCubeTo:
			path.CubicTo(x[0], y[0], x[1], y[1], x[2], y[2])
		}
		end := len(s.ArgsSlice()) - 1
		last = Point{X: x[end], Y: y[end]}
	}
}

// Text implements [Canvas].
func (p *Pixels) Text(at Point, text string, f Font) {
	p.set(at, text, f, p.gc, p.bitmap)
	p.paint(Ink{Fill: f.Colour})
}

// bitmap draws a colour emoji.
func (p *Pixels) bitmap(data []byte, corner, size Point) {
	emoji, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return
	}
	far := corner.Add(size)
	place := image.Rect(int(corner.X*p.scale), int(corner.Y*p.scale), int(far.X*p.scale), int(far.Y*p.scale))
	draw.CatmullRom.Scale(p.gc.Image().(draw.Image), place, emoji, emoji.Bounds(), draw.Over, nil)
}
