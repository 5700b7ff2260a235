package rerun

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/engine/views/paths"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/ledger"
)

// CheckRelease is Check for the steps that made a release's files, or those of them in some places. It takes
// nothing from outside the release, and records nothing.
func CheckRelease(ctx context.Context, l *ledger.Ledger, places []string, req CheckRequest) ([]Outcome, error) {
	handle := (*op.Handle)(l)
	release, err := excerpt.ReadFolder(l.Location())
	if err != nil {
		return nil, op.AsError(err)
	}
	if len(handle.Traits().Commands) == 0 {
		return nil, refuse("no-command", "this release has no commands; its publisher can make one that has, with --with-sources --with-commands")
	}
	found := map[string]bool{}
	err = handle.Engine().Read(ctx, func(v *rules.View) error {
		for _, id := range slices.SortedFunc(slices.Values(release.Published.IDs()), publish.ByAge) {
			a, _ := work.GetArtifact(v, id)
			version, _ := paths.VersionOf(v, a)
			wanted := len(places) == 0
			for _, place := range places {
				if version.Step != "" && workspace.Within(a.Path, place) {
					wanted, found[place] = true, true
				}
			}
			if wanted && version.Step != "" {
				req.Steps = append(req.Steps, version.Step)
			}
		}
		return nil
	})
	if i := slices.IndexFunc(places, func(place string) bool { return !found[place] }); err == nil && i >= 0 {
		err = apierr.New(apierr.BadInput, "not-found", "this release has no output of a step at %s", places[i])
	}
	if err != nil {
		return nil, op.AsError(err)
	}
	req.someOutputs = true
	return Check(ctx, inRelease{inLedger{ledger: handle}}, req)
}

type inRelease struct{ inLedger }

func (in inRelease) Open(ctx context.Context, input steps.File) (io.ReadCloser, error) {
	if input.Digest == workspace.Nothing().Digest {
		return io.NopCloser(strings.NewReader("")), nil
	}
	_, content, err := results.OpenContent(ctx, in.ledger, input.ID)
	if pipeline.LacksBytes(err) {
		return nil, ErrNoBytes
	}
	return content, err
}

func (inRelease) Reproduced(context.Context, steps.Step) (string, error) { return "", nil }
