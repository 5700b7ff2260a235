package lineage

import (
	"bufio"
	"context"
	"io"
	"math"

	"github.com/record/record/lineage/internal/canvas"
)

func writePicture(ctx context.Context, w *bufio.Writer, g *Graph, index map[string]int, opts Options) error {
	p, err := arrange(ctx, g, index, opts)
	if err != nil {
		return err
	}
	switch opts.Format {
	case PNG:
		return p.writePNG(w)
	case PDF:
		return p.writePDF(w)
	case HTML:
		return p.writeHTML(w)
	}
	sheet := canvas.Sheet{Size: p.size(), Title: p.title() + ". " + p.summary()}
	if opts.Plain {
		sheet.Title = opts.Title
	}
	if p.pageWidth > 0 {
		sheet.Width, sheet.Height = opts.Width.String(), p.height().String()
	}
	svg := canvas.NewSVG(w, sheet)
	p.draw(svg)
	svg.End()
	return nil
}

const (
	maxPixels = 40e6
	maxSide   = 32_000.0 // more than this, and common viewers refuse the image
	bestScale = 3.0      // 288 dots an inch
	minScale  = 0.75     // below this the small print cannot be read
	printDots = 300.0    // to the inch, at a width that is not in px
)

func (p *picture) writePNG(w io.Writer) error {
	size, scale := p.size(), bestScale
	if p.opts.Width.Unit == "px" {
		scale = math.Round(p.opts.Width.Value) / size.X
	} else if p.pageWidth > 0 {
		scale = math.Round(p.opts.Width.points()/72*printDots) / size.X
	}
	most := min(math.Sqrt(maxPixels/(size.X*size.Y)), maxSide/max(size.X, size.Y))
	if most < min(scale, minScale) {
		return tooLarge("a picture of %.0f by %.0f points could not be read as a PNG (SVG and HTML take more)", size.X, size.Y)
	}
	scale = min(scale, most)
	pixels := canvas.NewPixels(size, scale)
	p.draw(pixels)
	p.noteMissing(pixels.Missing())
	return pixels.WritePNG(w, scale/p.scale()*72)
}

func (p *picture) writePDF(w io.Writer) error {
	if size := p.size(); max(size.X, size.Y)*p.scale() > maxPage+1 {
		return tooLarge("a picture of %.0f by %.0f points is larger than a page of a PDF can be (SVG and HTML take more)", size.X*p.scale(), size.Y*p.scale())
	}
	title := p.title()
	if p.opts.Plain {
		title = p.opts.Title
	}
	pdf := canvas.NewPDF(p.size(), p.scale(), title)
	p.draw(pdf)
	p.noteMissing(pdf.Missing())
	if outlined := pdf.Outlined(); outlined != "" {
		p.opts.note("the PDF's font lacks some characters of %q, so such lines are shapes and cannot be selected; SVG keeps them as text", clip(outlined, 20))
	}
	return pdf.End(w)
}

func (p *picture) noteMissing(characters string) {
	if characters != "" {
		p.opts.note("no font on this machine can draw %q here, so the picture has boxes or gaps there; install one, or write SVG", clip(characters, 20))
	}
}
