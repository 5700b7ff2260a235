package canvas

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image/png"
	"io"
	"math"
	"slices"

	"git.sr.ht/~sbinet/gg"
)

// Pixels draws on an image.
type Pixels struct {
	gc    *gg.Context
	scale float64
	typesetter
}

// NewPixels starts an image with scale pixels to each unit of size.
func NewPixels(size Point, scale float64) *Pixels {
	gc := gg.NewContext(int(math.Round(size.X*scale)), int(math.Round(size.Y*scale)))
	gc.SetHexColor(Paper.Hex())
	gc.Clear()
	gc.Scale(scale, scale)
	gc.SetLineCapButt()
	return &Pixels{gc: gc, scale: scale}
}

// WritePNG writes the image, with the resolution from which other programs know its size on paper.
func (p *Pixels) WritePNG(w io.Writer, dotsPerInch float64) error {
	var image bytes.Buffer
	if err := png.Encode(&image, p.gc.Image()); err != nil {
		return err
	}
	// The encoder has no way to add a chunk, so this one goes in after the signature and the header.
	const afterHeader, inMetres = 8 + 25, 1
	perMetre := binary.BigEndian.AppendUint32(nil, uint32(math.Round(dotsPerInch/0.0254)))
	chunk := slices.Concat([]byte("\x00\x00\x00\x09pHYs"), perMetre, perMetre, []byte{inMetres})
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
	_, err := w.Write(slices.Insert(image.Bytes(), afterHeader, chunk...))
	return err
}

// Group implements [Canvas].
func (p *Pixels) Group(_ string, _ []string, draw func()) { draw() }

// Rect implements [Canvas].
func (p *Pixels) Rect(corner, size Point, radius float64, ink Ink) {
	p.gc.DrawRoundedRectangle(corner.X, corner.Y, size.X, size.Y, radius)
	p.paint(ink)
}

// Curve implements [Canvas].
func (p *Pixels) Curve(points []Point, ink Ink) {
	p.gc.MoveTo(points[0].X, points[0].Y)
	for rest := points[1:]; len(rest) >= 3; rest = rest[3:] {
		p.gc.CubicTo(rest[0].X, rest[0].Y, rest[1].X, rest[1].Y, rest[2].X, rest[2].Y)
	}
	p.paint(ink)
}

// Lines implements [Canvas].
func (p *Pixels) Lines(points []Point, ink Ink) {
	for _, point := range points {
		p.gc.LineTo(point.X, point.Y)
	}
	if ink.Fill != 0 {
		p.gc.ClosePath()
	}
	p.paint(ink)
}

func (p *Pixels) paint(ink Ink) {
	if ink.Fill != 0 {
		p.gc.SetHexColor(ink.Fill.Hex())
		p.gc.FillPreserve()
	}
	if ink.Stroke != 0 {
		// gg scales points, but not widths or dashes.
		p.gc.SetHexColor(ink.Stroke.Hex())
		p.gc.SetLineWidth(ink.Width * p.scale)
		if p.gc.SetDash(); ink.Dash != (Dash{}) {
			p.gc.SetDash(ink.Dash[0]*p.scale, ink.Dash[1]*p.scale)
		}
		p.gc.StrokePreserve()
	}
	p.gc.ClearPath()
}
