package canvas

import (
	"bytes"
	"strings"
	"sync"
	"unicode"

	"github.com/go-text/typesetting/font"
	"github.com/rivo/uniseg"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
)

// The Go fonts have nearly the widths of Helvetica and Arial, which an SVG asks for. They are
// compiled in, so a layout does not depend on the fonts of the machine that makes it.
var builtIn = sync.OnceValue(func() (fonts [2]*font.Font) {
	for i, ttf := range [][]byte{goregular.TTF, gobold.TTF} {
		face, err := font.ParseTTF(bytes.NewReader(ttf))
		if err != nil {
			panic(err)
		}
		fonts[i] = face.Font
	}
	return fonts
})

// advances holds the width in ems of each Latin, Greek and Cyrillic letter, or 0 if it has none.
var advances = sync.OnceValue(func() (ems [2][0x500]float32) {
	for weight, f := range builtIn() {
		face := font.NewFace(f)
		for r := range ems[weight] {
			if glyph, ok := face.NominalGlyph(rune(r)); ok {
				ems[weight][r] = face.HorizontalAdvance(glyph) / float32(face.Upem())
			}
		}
	}
	return ems
})

func (f Font) weight() int {
	if f.Bold {
		return 1
	}
	return 0
}

// eachCluster calls visit with the end and the width of each character as a reader sees it.
func (f Font) eachCluster(text string, visit func(end int, width float64) bool) {
	ems := advances()
	for at := 0; at < len(text); {
		cluster, cells := text[at:at+1], 1
		if text[at] >= 0x80 || at+1 < len(text) && text[at+1] >= 0x80 {
			cluster, _, cells, _ = uniseg.FirstGraphemeClusterInString(text[at:], -1)
		}
		em := 0.7 * float64(cells)
		for _, r := range cluster {
			if int(r) < len(ems[0]) && ems[f.weight()][r] > 0 {
				em = float64(ems[f.weight()][r])
			} else if cells == 2 && !unicode.IsSymbol(r) {
				em = 1
			}
			break
		}
		if at += len(cluster); !visit(at, em*f.Size) {
			return
		}
	}
}

// Width returns the room that text needs.
func (f Font) Width(text string) (width float64) {
	f.eachCluster(text, func(_ int, w float64) bool { width += w; return true })
	return width
}

// Wrap breaks text into at most limit lines of a given width, and ends in an ellipsis if it is cut.
func (f Font) Wrap(text string, width float64, limit int) (lines []string) {
	for text = OneLine(text); text != ""; {
		fits, pause := f.fit(text, width)
		if fits == len(text) {
			return append(lines, text)
		}
		if len(lines) == limit-1 {
			fits, _ = f.fit(text, width-f.Size)
			return append(lines, strings.TrimRight(text[:fits], " ")+"…")
		}
		lines = append(lines, strings.TrimRight(text[:pause], " "))
		text = strings.TrimLeft(text[pause:], " ")
	}
	return lines
}

// fit returns how many bytes of text fit a width, and the best place to break at or before that:
// a space, else a joint of a path or a name such as ForcePath.
func (f Font) fit(text string, width float64) (fits, pause int) {
	used, space, joint := 0.0, 0, 0
	f.eachCluster(text, func(end int, w float64) bool {
		if used += w; used > width && fits > 0 {
			return false
		}
		if fits = end; end < len(text) && used > width/5 {
			last, next := text[end-1], text[end]
			if next == ' ' {
				space = end
			} else if strings.IndexByte("/_-.,", last) >= 0 || 'a' <= last && last <= 'z' && 'A' <= next && next <= 'Z' {
				joint = end
			}
		}
		return true
	})
	switch {
	case space > 0:
		return fits, space
	case joint > 0:
		return fits, joint
	}
	return fits, fits
}

// Printable replaces what XML cannot hold, and what would act on a terminal or reorder the text
// around it, with U+FFFD. It keeps line feeds, and turns other white space controls into spaces.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || ' ' <= r && r <= '~':
			return r
		case unicode.IsControl(r) && unicode.IsSpace(r), r == '\u2028', r == '\u2029':
			return ' '
		case unicode.IsControl(r), r == 0xFFFE, r == 0xFFFF, '\u202a' <= r && r <= '\u202e', '\u2066' <= r && r <= '\u2069':
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// OneLine is [Printable] with each run of white space made one space.
func OneLine(text string) string { return strings.Join(strings.Fields(Printable(text)), " ") }
