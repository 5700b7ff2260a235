package release

import (
	"bytes"
	"context"
	"errors"

	"github.com/record/record/internal/custody/signing"
	"github.com/record/record/internal/ops/graph"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/lineage"
)

func (r *releasing) preparePages(ctx context.Context) (err error) {
	if r.key, err = signing.LoadKey(r.Handle, r.options.KeyFile); err != nil {
		return err
	}
	// A chain that this key would not sign is refused now, while nothing is on the record.
	if _, err := signing.Sign(ctx, r.Handle, r.options.SignOptions); err != nil {
		return err
	}
	picture, err := r.draw(ctx)
	r.pages = map[string][]byte{
		folder.ManifestFile: manifestOf(r.plan), folder.PictureFile: picture, folder.GuideFile: Guide(r.key.Public, filesOf(r.plan)),
	}
	return err
}

// draw falls back on a summary by type where the graph is too large to be drawn.
func (r *releasing) draw(ctx context.Context) ([]byte, error) {
	picture, err := r.drawAs(ctx, "Lineage of the release", "")
	if apierr.Code(err) != "too-large" && !errors.Is(err, lineage.ErrTooLarge) {
		return picture, err
	}
	r.Handle.Options().Notify("the lineage is too large to draw in full, so " + folder.PictureFile + " sums it up by type")
	return r.drawAs(ctx, "Lineage of the release, by type", lineage.ByType)
}

func (r *releasing) drawAs(ctx context.Context, title string, collapse lineage.Collapse) ([]byte, error) {
	g, err := graph.Lineage.Call(ctx, r.Handle, graph.LineageRequest{Selection: lineage.Selection{
		Focus: r.plan.Ids(), Up: new(lineage.All), Attempts: true, Collapse: collapse, MaxNodes: lineage.MaxPictureNodes,
	}})
	if err != nil {
		return nil, err
	}
	g.Title = title
	var picture bytes.Buffer
	err = lineage.Write(ctx, &picture, g, lineage.Options{Format: lineage.SVG, Notify: r.Handle.Options().Notify})
	return picture.Bytes(), err
}
