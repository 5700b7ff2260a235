package lineage

import "github.com/record/record/lineage/internal/canvas"

const signSize = 10.0

// A sign is a small drawing in a square of signSize. Signs are shapes and not characters, so they
// look the same whatever fonts a reader has.
type sign struct {
	ring, filled bool
	strokes      [][]float64 // each is x, y, x, y, …
	solid        []float64
}

var (
	tick    = sign{strokes: [][]float64{{0.8, 5.4, 3.8, 8.4, 9.3, 1.8}}}
	cross   = sign{strokes: [][]float64{{1.4, 1.4, 8.6, 8.6}, {8.6, 1.4, 1.4, 8.6}}}
	ring    = sign{ring: true}
	disc    = sign{ring: true, filled: true}
	clock   = sign{ring: true, strokes: [][]float64{{5, 2.2, 5, 5.3, 7.4, 5.3}}}
	slash   = sign{ring: true, strokes: [][]float64{{2, 8, 8, 2}}}
	bar     = sign{ring: true, strokes: [][]float64{{2.5, 5, 7.5, 5}}}
	half    = sign{ring: true, solid: []float64{5, 0.6, 1.9, 1.9, 0.6, 5, 1.9, 8.1, 5, 9.4}}
	dots    = sign{strokes: [][]float64{{0.4, 5.5, 2.3, 5.5}, {4, 5.5, 5.9, 5.5}, {7.6, 5.5, 9.5, 5.5}}}
	pause   = sign{strokes: [][]float64{{3, 1, 3, 9}, {7, 1, 7, 9}}}
	onward  = sign{strokes: [][]float64{{1, 1.5, 4.3, 5, 1, 8.5}, {5.4, 1.5, 8.7, 5, 5.4, 8.5}}}
	bang    = sign{strokes: [][]float64{{5, 0.5, 5, 6.3}, {5, 7.7, 5, 9.5}}}
	square  = sign{solid: []float64{1.3, 1.3, 8.7, 1.3, 8.7, 8.7, 1.3, 8.7}}
	play    = sign{solid: []float64{1.8, 0.8, 9.2, 5, 1.8, 9.2}}
	diamond = sign{strokes: [][]float64{{5, 1, 9, 5, 5, 9, 1, 5, 5, 1, 9, 5}}}
)

func (s sign) draw(c canvas.Canvas, corner point, colour canvas.Colour) {
	points := func(xy []float64) (list []point) {
		for i := 0; i < len(xy); i += 2 {
			list = append(list, corner.Add(pt(xy[i], xy[i+1])))
		}
		return list
	}
	pen := canvas.Ink{Stroke: colour, Width: 1.7}
	if s.filled {
		c.Rect(corner.Add(pt(1.5, 1.5)), pt(7, 7), 3.5, canvas.Ink{Fill: colour})
	} else if s.ring {
		pen.Width = 1.2
		c.Rect(corner.Add(pt(0.6, 0.6)), pt(8.8, 8.8), 4.4, pen)
	}
	for _, stroke := range s.strokes {
		c.Lines(points(stroke), pen)
	}
	if s.solid != nil {
		c.Lines(points(s.solid), canvas.Ink{Fill: colour})
	}
}

type point = canvas.Point

func pt(x, y float64) point { return point{X: x, Y: y} }
