package canvas

import (
	"bufio"
	"html"
	"math"
	"strconv"
)

// SVG writes shapes as they come. Their looks are presentation attributes, which drawing programs
// and PDF converters read best.
type SVG struct {
	w      *bufio.Writer
	themed bool
	digits []byte
}

// A Sheet describes a whole SVG.
type Sheet struct {
	Size  Point
	Title string
	// Width and Height are CSS lengths. Without them, a unit of Size is a pixel.
	Width, Height string
	// InPage makes the picture part of a page, from whose [Variables] it takes its colours.
	InPage bool
}

// shrinkToPaper keeps a browser from clipping a picture that it prints.
const shrinkToPaper = "<style>@media print{svg:root{max-width:100%;max-height:100vh}}</style>"

// NewSVG starts a picture. Errors stay in w until it is flushed.
func NewSVG(w *bufio.Writer, sheet Sheet) *SVG {
	s := &SVG{w: w, themed: sheet.InPage}
	s.write(`<svg xmlns="http://www.w3.org/2000/svg"`)
	if sheet.Width != "" {
		s.write(` width="`, escape(sheet.Width), `" height="`, escape(sheet.Height), `"`)
	} else {
		s.number("width", sheet.Size.X)
		s.number("height", sheet.Size.Y)
	}
	s.write(` viewBox="0 0`)
	s.point(sheet.Size)
	s.write(`" font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" fill="none" stroke-linejoin="round" role="img"`)
	if sheet.InPage {
		s.write(` aria-label="`, escape(sheet.Title), "\">\n")
		return s
	}
	s.write(">")
	s.title(sheet.Title)
	s.write(shrinkToPaper, "\n")
	return s
}

// End closes the picture.
func (s *SVG) End() { s.write("</svg>\n") }

// Group implements [Canvas].
func (s *SVG) Group(title string, attributes []string, draw func()) {
	s.write("<g")
	for i := 0; i < len(attributes); i += 2 {
		s.write(" ", attributes[i], `="`, escape(attributes[i+1]), `"`)
	}
	s.write(">")
	s.title(title)
	draw()
	s.write("</g>\n")
}

// Rect implements [Canvas].
func (s *SVG) Rect(corner, size Point, radius float64, ink Ink) {
	s.write("<rect")
	s.number("x", corner.X)
	s.number("y", corner.Y)
	s.number("width", size.X)
	s.number("height", size.Y)
	s.number("rx", radius)
	s.finish(ink)
}

// Curve implements [Canvas].
func (s *SVG) Curve(points []Point, ink Ink) { s.path(points, "C", "", ink) }

// Lines implements [Canvas].
func (s *SVG) Lines(points []Point, ink Ink) {
	if ink.Fill != 0 {
		s.path(points, "L", "Z", ink)
	} else {
		s.path(points, "L", "", ink)
	}
}

// Text implements [Canvas].
func (s *SVG) Text(at Point, text string, font Font) {
	s.write("<text")
	s.number("x", at.X)
	s.number("y", at.Y)
	s.number("font-size", font.Size)
	if font.Bold {
		s.write(` font-weight="bold"`)
	}
	s.colour("fill", font.Colour)
	s.write(">", escape(text), "</text>")
}

func (s *SVG) path(points []Point, verb, end string, ink Ink) {
	s.write(`<path d="M`)
	s.point(points[0])
	s.write(verb)
	for _, p := range points[1:] {
		s.point(p)
	}
	s.write(end, `"`)
	s.finish(ink)
}

func (s *SVG) finish(ink Ink) {
	s.colour("fill", ink.Fill)
	s.colour("stroke", ink.Stroke)
	if ink.Stroke != 0 && ink.Width != 1 {
		s.number("stroke-width", ink.Width)
	}
	if ink.Dash != (Dash{}) {
		s.write(` stroke-dasharray="`)
		s.float(ink.Dash[0])
		s.write(" ")
		s.float(ink.Dash[1])
		s.write(`"`)
	}
	s.write("/>")
}

func (s *SVG) title(text string) {
	if text != "" {
		s.write("<title>", escape(text), "</title>")
	}
}

func (s *SVG) colour(name string, c Colour) {
	switch {
	case c == 0:
	case s.themed:
		s.write(" ", name, `="var(--`, palette[c].name, `)"`)
	default:
		s.write(" ", name, `="`, c.Hex(), `"`)
	}
}

func (s *SVG) number(name string, n float64) {
	s.write(" ", name, `="`)
	s.float(n)
	s.write(`"`)
}

func (s *SVG) point(p Point) {
	s.write(" ")
	s.float(p.X)
	s.write(" ")
	s.float(p.Y)
}

// float writes a number that is not negative to one decimal place.
func (s *SVG) float(n float64) {
	tenths := int64(math.Round(max(n, 0) * 10))
	s.digits = strconv.AppendInt(s.digits[:0], tenths/10, 10)
	if tenths%10 != 0 {
		s.digits = append(s.digits, '.', byte('0'+tenths%10))
	}
	_, _ = s.w.Write(s.digits)
}

func (s *SVG) write(parts ...string) {
	for _, part := range parts {
		_, _ = s.w.WriteString(part)
	}
}

func escape(text string) string { return html.EscapeString(Printable(text)) }
