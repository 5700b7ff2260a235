package lineage

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Format is a way to write a graph.
type Format string

// The formats.
const (
	SVG     Format = "svg"
	PNG     Format = "png"
	PDF     Format = "pdf"
	HTML    Format = "html" // one page that works offline
	DOT     Format = "dot"
	Mermaid Format = "mermaid"
	JSON    Format = "json" // the [Graph] itself
	PROV    Format = "prov" // W3C PROV-JSON
	// OpenLineage is the events of each step, one to a line.
	OpenLineage Format = "openlineage"
)

// ParseFormat reads the name of a format, or one of its file extensions, in any letter case.
func ParseFormat(name string) (Format, error) {
	switch format := Format(strings.ToLower(name)); format {
	case SVG, PNG, PDF, HTML, DOT, Mermaid, JSON, PROV, OpenLineage:
		return format, nil
	case "htm":
		return HTML, nil
	case "gv":
		return DOT, nil
	case "mmd":
		return Mermaid, nil
	case "prov-json", "provjson":
		return PROV, nil
	}
	return "", invalid("%q is not a lineage format: use svg, png, pdf, html, dot, mermaid, json, prov or openlineage", name)
}

// FormatOf returns the format that a file's name asks for.
func FormatOf(path string) (Format, error) {
	if strings.HasSuffix(strings.ToLower(path), ".prov.json") {
		return PROV, nil
	}
	if name := strings.ToLower(path); strings.HasSuffix(name, ".openlineage.jsonl") {
		return OpenLineage, nil
	}
	format, err := ParseFormat(strings.TrimPrefix(filepath.Ext(path), "."))
	if err != nil {
		return "", invalid("the name %q does not tell a format: end it in .svg, .png, .pdf, .html, .dot, .mmd, .json or .prov.json, or give --format", path)
	}
	return format, nil
}

// IsPicture reports whether a format draws what a person means, and folds or leaves out the rest.
// The others keep every node. No format at all is SVG.
func (f Format) IsPicture() bool { return slices.Contains([]Format{"", SVG, PNG, PDF, HTML}, f) }

// Options say how to write a graph. The zero value writes SVG with the Auto engine.
type Options struct {
	Format    Format
	Engine    Engine
	Direction Direction
	// Title replaces the graph's own.
	Title string
	// Width fits an SVG, PNG or PDF to a column or a page, with text of at least 7 points.
	Width Length
	// Plain leaves the caption, ids and makers out of an SVG, PNG or PDF.
	Plain bool
	// AllVersions draws the older versions of each path too, where a picture would only count them.
	AllVersions bool
	// Current gives the current version of some paths. That of any other is the newest.
	Current map[string]Version
	// Command, if set, returns the arguments that a step's [Node.Recipe] holds, or nil. A picture shows
	// only the name of the program, and of a script that is among the step's inputs.
	Command func(recipe string) []string
	// Notify, if set, is told of anything that falls short without being an error.
	Notify func(message string)
}

// Validate refuses options that [Write] would refuse, so that a caller can know before it selects.
func (o Options) Validate() error {
	switch {
	case !slices.Contains([]Format{"", SVG, PNG, PDF, HTML, DOT, Mermaid, JSON, PROV, OpenLineage}, o.Format):
		return invalid("%q is not a lineage format: use svg, png, pdf, html, dot, mermaid, json, prov or openlineage", o.Format)
	case !slices.Contains([]Engine{"", Auto, Graphviz, Layered}, o.Engine):
		return invalid("%q is not an engine: use auto, graphviz or layered", o.Engine)
	case !slices.Contains([]Direction{"", Down, Right}, o.Direction):
		return invalid("%q is not a direction: use down or right", o.Direction)
	case (o.Plain || o.Width != Length{}) && (!o.Format.IsPicture() || o.Format == HTML):
		return invalid("--width and --plain are for svg, png and pdf, not %s", o.Format)
	case o.Width != Length{}:
		return o.Width.check()
	}
	return nil
}

func (o Options) note(format string, args ...any) {
	if o.Notify != nil {
		o.Notify(fmt.Sprintf(format, args...))
	}
}

// Write writes a graph. When it refuses a graph or cannot lay it out, it has written nothing.
func Write(ctx context.Context, w io.Writer, g *Graph, opts Options) error {
	if err := opts.Validate(); err != nil {
		return err
	}
	index, err := g.index()
	if err != nil {
		return err
	}
	g = new(*g)
	if g.Title = cmp.Or(opts.Title, g.Title); opts.Format != JSON && opts.Format != PROV {
		g.Edges = g.ownEdges()
	}
	out := bufio.NewWriterSize(w, 64<<10)
	switch opts.Format {
	case DOT:
		writeDOT(out, g, opts)
	case Mermaid:
		writeMermaid(out, g, index, opts)
	case JSON:
		err = writeJSON(out, g)
	case OpenLineage:
		err = writeOpenLineage(out, g, index)
	case PROV:
		err = writeJSON(out, newProv(g, index))
	default:
		err = writePicture(ctx, out, g, index, opts)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// index maps ids to places in g.Nodes, and refuses a graph whose parts do not fit together.
func (g *Graph) index() (map[string]int, error) {
	index := make(map[string]int, len(g.Nodes))
	for i := range g.Nodes {
		n := &g.Nodes[i]
		if _, twice := index[n.ID]; twice || n.ID == "" {
			return nil, invalid("node %d has the id %q, which is empty or taken", i, n.ID)
		}
		if n.Kind != Need && n.Kind != Artifact && n.Kind != Step && n.Kind != Group {
			return nil, invalid("node %q has the kind %q: use need, artifact, step or group", n.ID, n.Kind)
		}
		index[n.ID] = i
	}
	for _, e := range g.Edges {
		for _, id := range [...]string{e.From, e.To} {
			if _, ok := index[id]; !ok {
				return nil, invalid("an edge joins %q and %q, but the graph has no node %q", e.From, e.To, id)
			}
		}
	}
	return index, nil
}

func writeJSON(w *bufio.Writer, value any) error {
	encoder := jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	return json.MarshalEncode(encoder, value, json.Deterministic(true))
}
