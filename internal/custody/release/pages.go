package release

import (
	"bytes"
	"context"
	"errors"

	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/provenance"
	"github.com/record/record/internal/custody/signing"
	"github.com/record/record/internal/ops/graph"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/lineage"
)

var mostNodesDrawn = lineage.MaxPictureNodes

// preparePages makes all that lies beside the files and is bound by the release's event. It reads only the
// excerpt, as a stranger would, so none of it can tell of other work.
func (r *releasing) preparePages(ctx context.Context, dir string) (err error) {
	if r.key, err = signing.LoadKey(ctx, r.Handle, r.options.KeyFile); err != nil {
		return err
	}
	// A chain that this key or a witness would not sign is refused now, while nothing is on the record.
	if err := signing.Rehearse(ctx, r.Handle, r.options.SignOptions); err != nil {
		return err
	}
	view := op.OnPlace(r.excerpt.Place(dir, r.commands, folder.Options{}), r.Options())
	defer func() { err = errors.Join(err, view.Close()) }()

	r.pages = map[string][]byte{folder.ManifestFile: r.manifest(), folder.EventsFile: bytes.Join(r.excerpt.Lines, nil), folder.GuideFile: r.guide()}
	if len(r.commandLines) > 0 {
		r.pages[folder.CommandsFile] = r.commandLines
	}
	if r.pages[folder.PictureFile], err = r.draw(ctx, view); err != nil {
		return err
	}
	return view.Engine().Read(ctx, func(v *rules.View) error { return r.writeProvenance(r.history(v)) })
}

func (r *releasing) writeProvenance(h provenance.History) error {
	key, err := chain.SigningKey(r.key.Private)
	if err != nil {
		return err
	}
	if r.pages[folder.ProvenanceFile], err = h.InToto(key); err != nil {
		return err
	}
	r.pages[folder.CrateFile], err = h.Crate(folder.CrateFile, r.options.Citation, r.plan.Time, r.parts())
	return err
}

// draw falls back on a summary by type where the graph is too large to be drawn.
func (r *releasing) draw(ctx context.Context, view *op.Handle) ([]byte, error) {
	picture, err := r.drawAs(ctx, view, "Lineage of the release", "")
	if apierr.Code(err) != "too-large" && !errors.Is(err, lineage.ErrTooLarge) {
		return picture, err
	}
	r.Handle.Options().Notify("the lineage is too large to draw in full, so " + folder.PictureFile + " sums it up by type")
	return r.drawAs(ctx, view, "Lineage of the release, by type", lineage.ByType)
}

func (r *releasing) drawAs(ctx context.Context, view *op.Handle, title string, collapse lineage.Collapse) ([]byte, error) {
	g, err := graph.Lineage.Call(ctx, view, graph.LineageRequest{Selection: lineage.Selection{
		Focus: r.excerpt.Published.IDs(), Up: new(lineage.All), Attempts: true, Collapse: collapse, MaxNodes: mostNodesDrawn,
	}})
	if err != nil {
		return nil, err
	}
	g.Title = title
	var picture bytes.Buffer
	err = lineage.Write(ctx, &picture, g, lineage.Options{Format: lineage.SVG, Notify: r.Handle.Options().Notify})
	return picture.Bytes(), err
}
