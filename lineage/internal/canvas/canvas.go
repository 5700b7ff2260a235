// Package canvas draws the same shapes and text as SVG, as PDF or as pixels.
package canvas

import "github.com/record/record/lineage/internal/layout"

// A Point is a position in CSS pixels.
type Point = layout.Point

// A Canvas takes shapes from back to front.
type Canvas interface {
	// Group wraps whatever draw adds. The attributes are pairs of name and value, and the title
	// is a tooltip. Only SVG keeps them.
	Group(title string, attributes []string, draw func())
	Rect(corner, size Point, radius float64, ink Ink)
	// Curve draws a starting point and then three points for each cubic Bézier segment.
	Curve(points []Point, ink Ink)
	// Lines joins points with straight lines, and closes the shape if the ink has a fill.
	Lines(points []Point, ink Ink)
	// Text starts at a point on its baseline.
	Text(at Point, text string, font Font)
}

// Ink says how a shape is filled and outlined. The zero Colour paints nothing.
type Ink struct {
	Fill, Stroke Colour
	Width        float64
	Dash         Dash
}

// A Dash is the length of a stroke and of the gap after it. The zero Dash is a solid line.
type Dash [2]float64

// A Font is a size, weight and colour of the one sans-serif family.
type Font struct {
	Size   float64
	Bold   bool
	Colour Colour
}
