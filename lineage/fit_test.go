package lineage_test

import (
	"bytes"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"math"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/lineage"
)

func mm(n float64) lineage.Length { return lineage.Length{Value: n, Unit: "mm"} }

// measure returns an SVG's height in mm, and the size in points of its smallest text, given its width in mm.
func measure(t *testing.T, svg []byte, width float64) (height, text float64) {
	t.Helper()
	var root struct {
		Width   string `xml:"width,attr"`
		Height  string `xml:"height,attr"`
		ViewBox string `xml:"viewBox,attr"`
	}
	var units [2]float64
	err := xml.Unmarshal(svg, &root)
	_, scanned := fmt.Sscanf(root.ViewBox+" "+root.Height, "0 0 %g %g %gmm", &units[0], &units[1], &height)
	if err != nil || scanned != nil || root.Width != mm(width).String() || math.Abs(height/width-units[1]/units[0]) > 0.001 {
		t.Fatalf("got %+v: %v, %v", root, err, scanned)
	}
	smallest := math.Inf(1)
	for _, match := range regexp.MustCompile(`font-size="([\d.]+)"`).FindAllSubmatch(svg, -1) {
		size, _ := strconv.ParseFloat(string(match[1]), 64)
		smallest = min(smallest, size)
	}
	for _, match := range regexp.MustCompile(`<rect x="([\d.]+)" y="[\d.]+" width="([\d.]+)"`).FindAllSubmatch(svg, -1) {
		x, _ := strconv.ParseFloat(string(match[1]), 64)
		if across, _ := strconv.ParseFloat(string(match[2]), 64); x+across > units[0] {
			t.Errorf("%s is off the page", match[0])
		}
	}
	return height, smallest * width / 25.4 * 72 / units[0]
}

// fan is one file with many children that have nothing in common, and so are not folded.
func fan(children int) *lineage.Graph {
	var b builder
	root := b.sources("survey.csv")
	for i := range children {
		b.artifact(b.need(fmt.Sprintf("look at %c%c", 'a'+i%26, 'a'+i/26), "fulfilled"), fmt.Sprintf("view.%c%c", 'a'+i%26, 'a'+i/26), "accepted", "ana", root...)
	}
	return &b.Graph
}

func TestAWidthIsMetWithReadableText(t *testing.T) {
	for name, g := range map[string]*lineage.Graph{"analysis": &analysis(3).Graph, "story": story(), "fan": fan(14), "run": randomRun(4, 14, 4), "empty": {}} {
		for _, width := range []float64{85, 180} {
			svg, notes := drawn(t, g, lineage.Options{Width: mm(width)})
			if height, text := measure(t, svg, width); text < 7 || text > 8.6 || height > 245.1 || strings.Contains(notes, "select part") {
				t.Errorf("%s at %v mm is %v mm tall, with text of %v pt: %s", name, width, height, text, notes)
			}
		}
	}
}

func TestAWideRankIsWrapped(t *testing.T) {
	svg, notes := drawn(t, fan(14), lineage.Options{Width: mm(180), Direction: lineage.Down})
	if _, text := measure(t, svg, 180); text < 7 || notes != "" || bytes.Count(svg, []byte(`class="node"`)) != 29 {
		t.Errorf("text of %v pt: %s", text, notes)
	}
}

func TestAWidthThatCannotBeMetIsReported(t *testing.T) {
	svg, notes := drawn(t, story(), lineage.Options{Width: mm(30), Direction: lineage.Right})
	if _, text := measure(t, svg, 30); text >= 7 || !strings.Contains(notes, "cannot fit 30mm") {
		t.Errorf("text of %v pt: %s", text, notes)
	}
	if _, notes := drawn(t, randomRun(1, 40, 1), lineage.Options{Width: mm(85)}); !strings.Contains(notes, "too tall for a page") {
		t.Errorf("got %q", notes)
	}
}

func TestParseLength(t *testing.T) {
	for text, want := range map[string]string{
		"180mm": "180mm", " 3.5 IN" + " ": "3.5in", "800px": "800px", "8.9cm": "8.9cm", "180": "", "mm": "", "-5in": "", "NaNmm": "", "1e9px": "", "8,5cm": "", "10mm": "",
	} {
		if got, err := lineage.ParseLength(text); want == "" && !errors.Is(err, lineage.ErrInvalid) || want != "" && (err != nil || got.String() != want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func FuzzParseLength(f *testing.F) {
	f.Add("180mm")
	f.Fuzz(func(t *testing.T, text string) {
		if l, err := lineage.ParseLength(text); err == nil {
			if again, err := lineage.ParseLength(l.String()); err != nil || again != l {
				t.Errorf("%q became %v, then %v, %v", text, l, again, err)
			}
		}
	})
}

func TestAPNGHasTheWidthThatWasAskedFor(t *testing.T) {
	for width, want := range map[lineage.Length][2]int{{Value: 800, Unit: "px"}: {800, 96}, {Value: 4, Unit: "in"}: {1200, 300}} {
		data, _ := drawn(t, story(), lineage.Options{Format: lineage.PNG, Width: width})
		img, err := png.Decode(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		_, resolution, _ := bytes.Cut(data, []byte("pHYs"))
		if got := [2]int{img.Bounds().Dx(), int(math.Round(float64(binary.BigEndian.Uint32(resolution)) * 0.0254))}; got != want {
			t.Errorf("%v: got %v pixels and dots an inch", width, got)
		}
	}
}

func readPDF(t *testing.T, pdf []byte, program string, args ...string) string {
	t.Helper()
	reader := exec.Command(testenv.Program(t, program), append([]string{"-"}, args...)...)
	reader.Stdin = bytes.NewReader(pdf)
	out, err := reader.CombinedOutput()
	if err != nil || bytes.Contains(out, []byte("Syntax")) {
		t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

func TestAPDFHasRealTextOnOnePage(t *testing.T) {
	pdf, notes := drawn(t, &analysis(1).Graph, lineage.Options{Format: lineage.PDF, Width: mm(180), Title: `Zürich (Ελλάδα) \`})
	text, info := readPDF(t, pdf, "pdftotext", "-"), oneLine(readPDF(t, pdf, "pdfinfo"))
	if !strings.Contains(text, "data/tz/ (598 files)") || !strings.Contains(text, `Zürich (Ελλάδα) \`) || notes != "" {
		t.Errorf("got %q, with the notes %q", text, notes)
	}
	if !strings.Contains(info, "Pages: 1 ") || !strings.Contains(info, "Page size: 510.24 x") {
		t.Errorf("got %s", info)
	}
	pdf, notes = drawn(t, awkward(), lineage.Options{Format: lineage.PDF, Title: "🧪"})
	if text := readPDF(t, pdf, "pdftotext", "-"); !strings.Contains(text, `C:\new\Node\`) || !strings.Contains(notes, "cannot be selected") {
		t.Errorf("got %q, with the notes %q", text, notes)
	}
}
