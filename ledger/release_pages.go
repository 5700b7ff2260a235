package ledger

import (
	"bytes"
	"context"
	"errors"

	"github.com/record/record/internal/custody/release"
	"github.com/record/record/lineage"
)

func (r *releasing) preparePages(ctx context.Context) (err error) {
	if r.key, err = r.signingKey(r.options.KeyFile); err != nil {
		return err
	}
	// A chain that this key would not sign is refused now, while nothing is on the record.
	if _, err := r.Checkpoint(ctx, r.options.SignOptions); err != nil {
		return err
	}
	picture, err := r.draw(ctx)
	r.pages = map[string][]byte{
		release.ManifestFile: r.plan.manifest(), release.PictureFile: picture, release.GuideFile: release.Guide(r.key.public, r.plan.listed()),
	}
	return err
}

// draw falls back on a summary by type where the graph is too large to be drawn.
func (r *releasing) draw(ctx context.Context) ([]byte, error) {
	picture, err := r.drawAs(ctx, "Lineage of the release", "")
	if Code(err) != "too-large" && !errors.Is(err, lineage.ErrTooLarge) {
		return picture, err
	}
	r.Ledger.options.Notify("the lineage is too large to draw in full, so " + release.PictureFile + " sums it up by type")
	return r.drawAs(ctx, "Lineage of the release, by type", lineage.ByType)
}

func (r *releasing) drawAs(ctx context.Context, title string, collapse lineage.Collapse) ([]byte, error) {
	g, err := r.Lineage(ctx, LineageRequest{Selection: lineage.Selection{
		Focus: r.plan.ids(), Up: new(lineage.All), Attempts: true, Collapse: collapse, MaxNodes: lineage.MaxPictureNodes,
	}})
	if err != nil {
		return nil, err
	}
	g.Title = title
	var picture bytes.Buffer
	err = lineage.Write(ctx, &picture, g, lineage.Options{Format: lineage.SVG, Notify: r.Ledger.options.Notify})
	return picture.Bytes(), err
}
