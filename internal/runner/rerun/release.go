package rerun

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/engine/views/paths"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/ops/releases"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/state"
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
	var beyond []Outcome
	err = handle.Engine().Read(ctx, func(v *rules.View) (err error) {
		req.Steps, beyond, err = sortReleased(v, release.Published, places)
		return err
	})
	if err != nil {
		return nil, op.AsError(err)
	}
	req.someOutputs = true
	outcomes, err := Check(ctx, inRelease{inLedger{ledger: handle}}, req)
	for _, o := range beyond {
		req.Report(o)
	}
	return append(outcomes, beyond...), err
}

// sortReleased returns the steps that made the released results in some places, and an outcome for what is
// beyond them: each result that no step can give, and each hand edit on the way to a result.
func sortReleased(v *rules.View, release publish.ReleasePublished, places []string) (toRun []string, beyond []Outcome, err error) {
	var wanted []string
	starts, found := startingPoints(v, release.IDs()), map[string]bool{}
	for _, f := range slices.SortedFunc(slices.Values(release.Files), func(a, b publish.File) int { return state.ByAge(a.Artifact, b.Artifact) }) {
		a, _ := work.GetArtifact(v, f.Artifact)
		version, _ := paths.VersionOf(v, a)
		name, asked := cmp.Or(a.Path, strings.TrimPrefix(f.Name, publish.FilesDir+"/")), len(places) == 0
		if starts[a.ID] && version.Step == "" && version.EditOf == "" {
			continue
		}
		for _, place := range places {
			if workspace.Within(name, place) {
				asked, found[place] = true, true
			}
		}
		if !asked {
			continue
		}
		switch list, _ := work.GetList(v, a.Inputs); {
		case version.Step != "":
			toRun = append(toRun, version.Step)
		case list.Command != "":
			beyond = append(beyond, Outcome{Step: list.ID, Status: NotRebuilt, Actor: a.Actor, Paths: []string{name}, Reason: "it has no path in the workspace"})
		case version.EditOf == "":
			beyond = append(beyond, Outcome{Status: NotRebuilt, Actor: a.Actor, Paths: []string{name}, Reason: "no step made it"})
		}
		wanted = append(wanted, a.ID)
	}
	if i := slices.IndexFunc(places, func(place string) bool { return !found[place] }); i >= 0 {
		return nil, nil, apierr.New(apierr.BadInput, "not-found", "this release has no result at %s", places[i])
	}
	told := map[steps.Held]bool{}
	for _, a := range publish.LineageOf(v, wanted).Artifacts {
		held := steps.Held{Path: a.Path, Digest: a.Digest}
		if version, _ := paths.VersionOf(v, a); version.EditOf != "" && !told[held] {
			told[held] = true
			beyond = append(beyond, Outcome{Step: version.EditOf, Status: Edited, Actor: a.Actor, Paths: []string{a.Path}, Reason: a.ID + " is not what its step wrote"})
		}
	}
	return toRun, beyond, nil
}

// startingPoints returns the ancestors of some files that are no results: the sources, and the added files that a step read.
func startingPoints(v *rules.View, ids []string) map[string]bool {
	starts, lineage := map[string]bool{}, publish.LineageOf(v, ids)
	read := map[string]bool{}
	for _, id := range lineage.Lists {
		if list, _ := work.GetList(v, id); list.Command != "" {
			for _, input := range work.ListedIn(v, id) {
				read[input] = true
			}
		}
	}
	for _, a := range lineage.Artifacts {
		n, _ := work.GetNeed(v, a.Need)
		starts[a.ID] = releases.IsSource(v, a) || read[a.ID] && n.Implicit && a.Inputs == "" && !restsOnOthers(v, a)
	}
	return starts
}

// restsOnOthers is true of a file with a parent that is no version of its own path.
func restsOnOthers(v *rules.View, a work.Artifact) bool {
	return slices.ContainsFunc(a.Parents, func(id string) bool {
		parent, _ := work.GetArtifact(v, id)
		return a.Path == "" || parent.Path != a.Path
	})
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
