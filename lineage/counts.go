package lineage

import (
	"math"

	"github.com/dustin/go-humanize"

	"github.com/record/record/lineage/internal/canvas"
)

var countFont = canvas.Font{Size: smallPrint, Colour: canvas.Muted}

// drawCounts labels each arrow that stands for several edges, as near its middle as other labels
// allow.
func (p *picture) drawCounts(c canvas.Canvas, origin point) {
	taken := patches{}
	for i, e := range p.lines {
		if e.Count < 2 {
			continue
		}
		text := "×" + humanize.Comma(int64(e.Count))
		size := pt(countFont.Width(text)+3, 12)
		var corner point
		for _, share := range [...]float64{0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.12, 0.88, 0.5} {
			if corner = along(p.drawing.Routes[i].Curve, share).Add(origin).Add(pt(-size.X/2, -size.Y/2)); taken.claim(corner, size) {
				break
			}
		}
		c.Group("", p.attributes(e), func() {
			c.Rect(corner, size, 2, canvas.Ink{Fill: canvas.Paper})
			c.Text(corner.Add(pt(1.5, 9.5)), text, countFont)
		})
	}
}

// along returns the point at a share of the way along a curve, judging each segment by its chord.
func along(curve []point, share float64) point {
	chord := func(s []point) float64 { return math.Hypot(s[3].X-s[0].X, s[3].Y-s[0].Y) }
	left := 0.0
	for s := curve; len(s) > 3; s = s[3:] {
		left += chord(s) * share
	}
	s := curve
	for ; len(s) > 4 && left > chord(s); s = s[3:] {
		left -= chord(s)
	}
	t := left / max(chord(s), 1)
	var at point
	for i, weight := range [...]float64{(1 - t) * (1 - t) * (1 - t), 3 * t * (1 - t) * (1 - t), 3 * t * t * (1 - t), t * t * t} {
		at = at.Add(pt(s[i].X*weight, s[i].Y*weight))
	}
	return at
}

// patches holds the squares of a coarse grid that labels cover.
type patches map[[2]int]bool

// claim covers a rectangle, unless part of it is covered already.
func (p patches) claim(corner, size point) bool {
	const side = 4
	var wanted [][2]int
	for x := int(corner.X / side); x < int((corner.X+size.X)/side); x++ {
		for y := int(corner.Y / side); y <= int((corner.Y+size.Y)/side); y++ {
			if p[[2]int{x, y}] {
				return false
			}
			wanted = append(wanted, [2]int{x, y})
		}
	}
	for _, square := range wanted {
		p[square] = true
	}
	return true
}
