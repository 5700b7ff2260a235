// Package viewer wraps a drawing in one HTML page that needs no server and no network.
//
// The page's script leaves one global, recordViewer. Its replace method takes another such page as
// a Document and shows that graph instead, keeping the reader's place, search and selection. Its
// select method goes to an id, and searchBeyond takes a function that looks for what the graph lacks.
//
// A page that frames the viewer can listen on its window for recordselect, whose detail is the id of
// the selected node, and for recordtheme, which it cancels if it switches the theme itself.
package viewer

import (
	"bufio"
	"crypto/sha256"
	_ "embed" // for the page's parts
	"encoding/base64"
	"fmt"
	"html"
	"strings"
)

// LegendWidth is the room that the page has for a legend.
const LegendWidth = 300

var (
	//go:embed page.html
	frame string
	//go:embed page.css
	styles string
	//go:embed camera.js
	cameraScript string
	//go:embed graph.js
	graphScript string
	//go:embed groups.js
	groupsScript string
	//go:embed highlight.js
	highlightScript string
	//go:embed overview.js
	overviewScript string
	//go:embed record.js
	recordScript string
	//go:embed viewer.js
	viewerScript string
)

// A Page is what differs from one page to the next. Each function writes its part as markup.
type Page struct {
	Title, Summary string
	// Colours declares the CSS variables that the drawing and the legend use.
	Colours                string
	Drawing, Legend, Graph func() error
}

// Write writes the page. Its content security policy lets it run its own script and load nothing.
func Write(w *bufio.Writer, p Page) error {
	css := ":root{" + p.Colours + "}\n" + styles
	script := bundle(cameraScript, graphScript, groupsScript, highlightScript, overviewScript, recordScript, viewerScript)
	text := map[string]string{
		"title": html.EscapeString(p.Title), "summary": html.EscapeString(p.Summary), "css": css, "script": script,
		"policy": fmt.Sprintf("default-src 'none'; img-src data:; style-src '%s'; script-src '%s'", hash(css), hash(script)),
	}
	parts := map[string]func() error{"drawing": p.Drawing, "legend": p.Legend, "graph": p.Graph}
	for rest := frame; rest != ""; {
		var before, name string
		before, rest, _ = strings.Cut(rest, "{{")
		name, rest, _ = strings.Cut(rest, "}}")
		fmt.Fprint(w, before, text[name])
		if write := parts[name]; write != nil {
			if err := write(); err != nil {
				return err
			}
		}
	}
	return nil
}

// bundle joins modules, each after those that it imports, into one that imports nothing.
func bundle(modules ...string) string {
	var b strings.Builder
	for _, module := range modules {
		for line := range strings.Lines(module) {
			if !strings.HasPrefix(line, "import ") {
				b.WriteString(strings.TrimPrefix(line, "export "))
			}
		}
	}
	return b.String()
}

func hash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
