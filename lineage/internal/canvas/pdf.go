package canvas

import (
	"cmp"
	"encoding/hex"
	"io"
	"strings"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
)

// PDF draws on one page. Its text is real, in the built-in fonts, which it embeds.
type PDF struct {
	doc      *fpdf.Fpdf
	scale    float64
	outlined string
	typesetter
}

var pdfStyles = [2]string{"", "B"}

// NewPDF starts a page with scale points to each unit of size.
func NewPDF(size Point, scale float64, title string) *PDF {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: size.X * scale, Ht: size.Y * scale}})
	// The same picture gives the same bytes.
	doc.SetCatalogSort(true)
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	// The library cannot encode a character past U+FFFF.
	doc.SetTitle(strings.Map(func(r rune) rune { return min(r, 0xFFFD) }, OneLine(title)), true)
	for weight, ttf := range [][]byte{goregular.TTF, gobold.TTF} {
		doc.AddUTF8FontFromBytes("go", pdfStyles[weight], append([]byte(nil), ttf...))
	}
	doc.AddPage()
	doc.SetLineJoinStyle("round")
	return &PDF{doc: doc, scale: scale}
}

// End writes the document.
func (p *PDF) End(w io.Writer) error { return p.doc.Output(w) }

// Outlined returns the first line that had to be drawn as shapes, since the built-in fonts lack some of it.
func (p *PDF) Outlined() string { return p.outlined }

// Group implements [Canvas].
func (p *PDF) Group(_ string, _ []string, draw func()) { draw() }

// Rect implements [Canvas].
func (p *PDF) Rect(corner, size Point, radius float64, ink Ink) {
	k := p.scale
	p.doc.RoundedRect(corner.X*k, corner.Y*k, size.X*k, size.Y*k, radius*k, "1234", p.take(ink))
}

// Curve implements [Canvas].
func (p *PDF) Curve(points []Point, ink Ink) {
	style := p.take(ink)
	p.MoveTo(points[0].X, points[0].Y)
	for rest := points[1:]; len(rest) >= 3; rest = rest[3:] {
		p.CubicTo(rest[0].X, rest[0].Y, rest[1].X, rest[1].Y, rest[2].X, rest[2].Y)
	}
	p.doc.DrawPath(style)
}

// Lines implements [Canvas].
func (p *PDF) Lines(points []Point, ink Ink) {
	style := p.take(ink)
	p.MoveTo(points[0].X, points[0].Y)
	for _, point := range points[1:] {
		p.LineTo(point.X, point.Y)
	}
	if ink.Fill != 0 {
		p.doc.ClosePath()
	}
	p.doc.DrawPath(style)
}

// Text implements [Canvas].
func (p *PDF) Text(at Point, text string, f Font) {
	style := p.take(Ink{Fill: f.Colour})
	if strings.ContainsFunc(text, func(r rune) bool { _, ok := builtIn()[f.weight()].NominalGlyph(r); return !ok }) {
		p.outlined = cmp.Or(p.outlined, text)
		p.MoveTo(at.X, at.Y) // so that there is a path even if no character has an outline
		p.set(at, text, f, p, nil)
		p.doc.DrawPath(style)
		return
	}
	p.doc.SetTextColor(f.Colour.rgb())
	p.doc.SetFont("go", pdfStyles[f.weight()], f.Size*p.scale)
	p.doc.Text(at.X*p.scale, at.Y*p.scale, text)
}

// MoveTo starts a part of a path.
func (p *PDF) MoveTo(x, y float64) { p.doc.MoveTo(x*p.scale, y*p.scale) }

// LineTo adds a straight line to a path.
func (p *PDF) LineTo(x, y float64) { p.doc.LineTo(x*p.scale, y*p.scale) }

// CubicTo adds a Bézier segment to a path.
func (p *PDF) CubicTo(x1, y1, x2, y2, x, y float64) {
	k := p.scale
	p.doc.CurveBezierCubicTo(x1*k, y1*k, x2*k, y2*k, x*k, y*k)
}

// take readies an ink, and returns the style in which to paint with it.
func (p *PDF) take(ink Ink) (style string) {
	if ink.Fill != 0 {
		p.doc.SetFillColor(ink.Fill.rgb())
		style = "F"
	}
	if ink.Stroke == 0 {
		return style
	}
	p.doc.SetDrawColor(ink.Stroke.rgb())
	p.doc.SetLineWidth(ink.Width * p.scale)
	var dash []float64
	if ink.Dash != (Dash{}) {
		dash = []float64{ink.Dash[0] * p.scale, ink.Dash[1] * p.scale}
	}
	p.doc.SetDashPattern(dash, 0)
	return style + "D"
}

func (c Colour) rgb() (r, g, b int) {
	parts, _ := hex.DecodeString(c.Hex()[1:])
	return int(parts[0]), int(parts[1]), int(parts[2])
}
