package web

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

const (
	maxDrawn     = 1000 // nodes
	maxFolded    = 5000 // nodes, if the others are steps and their files, which a drawing folds
	mostFocused  = 20   // files that one name stands for
	latestEvents = 60   // in which the latest work is looked for
)

// The direction is fixed, or an update could turn the drawing under the reader.
var asViewer = lineage.Options{Format: lineage.HTML, Engine: lineage.Layered, Direction: lineage.Down}

// emptyViewer is what the page's frame loads. A frame cannot send a key, so the page fetches each
// drawing itself and hands it over.
func emptyViewer(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	// The viewer states the rest of its policy itself.
	w.Header().Set("Content-Security-Policy", "frame-ancestors 'self'")
	_ = lineage.Write(r.Context(), w, &lineage.Graph{}, asViewer)
}

// drawing lays a graph out only if it differs from the one that the browser has.
func drawing(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error {
	g, err := graphFor(r.Context(), l, strings.TrimSpace(r.URL.Query().Get("focus")))
	if err != nil {
		return err
	}
	encoded, err := apijson.Marshal(g)
	if err != nil {
		return err
	}
	tag := fmt.Sprintf(`"%x"`, sha256.Sum256(encoded))
	w.Header().Set("ETag", tag)
	if strings.Contains(r.Header.Get("If-None-Match"), tag) {
		w.WriteHeader(http.StatusNotModified)
		return nil
	}
	var page bytes.Buffer
	if err := lineage.Write(r.Context(), &page, g, asViewer); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = page.WriteTo(w)
	return nil
}

// graphFor gives all that surrounds the focus, or as many steps of it as can be drawn at once.
func graphFor(ctx context.Context, l *ledger.Ledger, focus string) (*lineage.Graph, error) {
	sel := lineage.Selection{MaxNodes: maxFolded, StepsOnly: true}
	if focus != "" {
		sel.Focus, sel.Attempts = []string{focus}, true
	}
	g, err := drawable(ctx, l, sel)
	if code := ledger.Code(err); code == "not-found" || code == "ambiguous" {
		if sel.Focus, err = filesCalled(ctx, l, focus); err != nil {
			return nil, err
		}
		if g, err = drawable(ctx, l, sel); err == nil {
			g.Title = "Lineage of " + focus
		}
	}
	if ledger.Code(err) != "too-large" {
		return g, err
	}
	title := "Lineage of " + focus
	if focus == "" {
		title = "The latest work"
		if sel.Focus, err = latestWork(ctx, l); err != nil {
			return nil, err
		}
	}
	for _, steps := range [][2]int{{3, 3}, {1, 1}, {1, 0}, {0, 0}} {
		sel.Up, sel.Down, sel.Attempts = &steps[0], &steps[1], sel.Attempts && steps[1] > 0
		if g, err = drawable(ctx, l, sel); err == nil {
			g.Title = fmt.Sprintf("%s, %d up and %d down; the whole has over %d nodes", title, steps[0], steps[1], maxDrawn)
		}
		if ledger.Code(err) != "too-large" {
			break
		}
	}
	return g, err
}

// drawable reads a selection, and refuses one that would still be too large when it is folded.
func drawable(ctx context.Context, l *ledger.Ledger, sel lineage.Selection) (*lineage.Graph, error) {
	g, err := l.Lineage(ctx, ledger.LineageRequest{Selection: sel})
	if err != nil {
		return nil, err
	}
	posted := 0
	for i := range g.Nodes {
		if n := &g.Nodes[i]; !n.Implicit && n.Kind != lineage.Step {
			posted++
		}
	}
	if posted > maxDrawn {
		return nil, apierr.New(ledger.BadInput, "too-large", "the graph has more nodes than the limit of %d", maxDrawn)
	}
	return g, nil
}

// filesCalled finds the newest artifacts that have a SHA-256, or words in their name. If some have
// exactly that name, it keeps to those.
func filesCalled(ctx context.Context, l *ledger.Ledger, words string) ([]string, error) {
	hits, err := l.Search(ctx, ledger.SearchRequest{Words: words, Limit: mostRows})
	var exact, others []string
	for _, hit := range hits.Items {
		switch {
		case hit.ID[0] != 'a':
		case strings.HasSuffix("/"+strings.ToLower(hit.Text), "/"+strings.ToLower(words)):
			exact = append(exact, hit.ID)
		default:
			others = append(others, hit.ID)
		}
	}
	if exact == nil {
		exact = others
	}
	if err == nil && exact == nil {
		err = apierr.New(ledger.BadInput, "not-found", "no need or artifact has the id, name or digest %.80q", words)
	}
	return exact[:min(len(exact), mostFocused)], err
}

// latestWork names the needs and artifacts that the last events made, or else some needs that
// are in hand or open.
func latestWork(ctx context.Context, l *ledger.Ledger) (ids []string, err error) {
	events, err := l.Log(ctx, ledger.LogRequest{Limit: latestEvents})
	letters := map[string]string{"need.posted": "n", "artifact.submitted": "a"}
	for _, e := range slices.Backward(events.Items) {
		if letter, ok := letters[e.Type]; ok {
			ids = append(ids, letter+strconv.FormatUint(e.Seq, 10))
		}
	}
	for _, status := range []string{"claimed", "open", "all"} {
		if err != nil || len(ids) > 0 {
			break
		}
		var needs ledger.List[ledger.Need]
		needs, err = l.ListNeeds(ctx, ledger.ListNeedsRequest{Status: status, Limit: latestEvents / 3})
		for _, n := range needs.Items {
			ids = append(ids, n.ID)
		}
	}
	return ids, err
}
