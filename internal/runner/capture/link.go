package capture

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/shellword"
	"github.com/record/record/internal/workspace"
)

// A newcomer is an input that is no version of its path.
type newcomer struct {
	*Input
	from     string // its parent, if it is a copy or an edit
	settled  bool   // nothing that its bytes match could say better where it comes from
	withheld bool
}

// link adds files to the inputs, each with the artifact that stands for it. byRef says which new ones
// are not to be stored.
func (r *run) link(ctx context.Context, survey *pipeline.Survey, places []string, byRef func(workspace.Sight) bool) error {
	places = slices.DeleteFunc(slices.Clone(places), func(place string) bool { return r.linked[place] })
	for batch := range slices.Chunk(places, pipeline.Batch) {
		sights, err := survey.Look(ctx, batch)
		if err != nil {
			return err
		}
		inputs := make([]Input, len(sights))
		for i, sight := range sights {
			if !sight.Present {
				return apierr.Invalid("the input %s is gone", r.Space.Shown(sight.Place))
			}
			inputs[i] = Input{ID: r.handed(ctx, sight), Name: r.Space.Name(sight.Place), sight: sight}
			if r.linked[sight.Place] = true; workspace.IsPath(sight.Place) && inputs[i].ID == "" {
				inputs[i].Path = sight.Place
			}
		}
		newcomers, err := r.linkByPath(ctx, survey, inputs)
		if err == nil {
			newcomers, err = r.linkByBytes(ctx, newcomers)
		}
		if err == nil {
			err = r.recordNew(ctx, newcomers, byRef)
		}
		if err != nil {
			return err
		}
		r.result.Inputs = append(r.result.Inputs, inputs...)
	}
	return nil
}

// handedID returns the id in the location of a file that a worker laid out, as RECORD_INPUTS/ID/NAME.
func (r *run) handedID(place string) (string, bool) {
	folder := os.Getenv("RECORD_INPUTS")
	if folder == "" {
		return "", false
	}
	rest, inside := strings.CutPrefix(place, r.Space.PlaceOf(folder)+"/")
	id, _, named := strings.Cut(rest, "/")
	return id, inside && named
}

func (r *run) handed(ctx context.Context, sight workspace.Sight) string {
	if id, ok := r.handedID(sight.Place); ok {
		if a, err := results.Locate.Call(ctx, r.ledger, op.ID{ID: id}); err == nil && a.Content == sight.Content {
			return a.ID
		}
	}
	return ""
}

// linkByPath links the inputs that are versions of their paths, and returns the others.
func (r *run) linkByPath(ctx context.Context, survey *pipeline.Survey, inputs []Input) (newcomers []newcomer, err error) {
	var paths []string
	for _, input := range inputs {
		if input.Path != "" {
			paths = append(paths, input.Path)
		}
	}
	files, err := survey.Versions(ctx, paths)
	for i := 0; i < len(inputs) && err == nil; i++ {
		input := &inputs[i]
		if input.Path == "" {
			if input.ID == "" {
				newcomers = append(newcomers, newcomer{Input: input})
			}
			continue
		}
		f := files[0]
		files = files[1:]
		switch {
		case f.Recorded() && (f.Version.Executable == input.sight.Stamp.Executable || !workspace.KnowsExecutable):
			input.ID, input.unstored = f.ID, f.Version.Unstored
		case f.Recorded():
			newcomers = append(newcomers, newcomer{input, f.ID, true, f.Version.Unstored})
		default:
			var target pipeline.File
			if target, err = r.linkTarget(ctx, survey, input.Path); target.Recorded() {
				newcomers = append(newcomers, newcomer{input, target.ID, true, target.Version.Unstored})
			} else {
				if f.Replaced() != "" && cmp.Or(f.Version.Step, f.Version.EditOf) != "" {
					r.Warn("%s has been edited since a step made it, and is recorded as it is now; to undo that: record restore %s --version %s",
						r.Space.Shown(f.Path), shellword.Path(r.Space.Shown(f.Path)), f.ID)
				}
				// A path that went by reference goes on so, until it is itself named as one to store.
				private := f.Version.Unstored && !slices.Contains(r.Reads, workspace.Literal(input.Path))
				newcomers = append(newcomers, newcomer{Input: input, from: f.Replaced(), withheld: private})
			}
		}
	}
	return newcomers, err
}

// linkTarget returns the file that a path leads to through a link, if that has a path too.
func (r *run) linkTarget(ctx context.Context, survey *pipeline.Survey, path string) (pipeline.File, error) {
	resolved, _ := filepath.EvalSymlinks(r.Space.FileOf(path))
	if target, ok := r.Space.PathOf(resolved); ok && resolved != "" && target != path && !strings.HasSuffix(path, "/") {
		files, err := survey.Versions(ctx, []string{target})
		return files[0], err
	}
	return pipeline.File{}, nil
}

// linkByBytes links the inputs that an artifact without a path stands for, and returns the others.
func (r *run) linkByBytes(ctx context.Context, newcomers []newcomer) (left []newcomer, err error) {
	if len(newcomers) == 0 {
		return nil, nil
	}
	var query steps.InputsQuery
	for _, n := range newcomers {
		query.Inputs = append(query.Inputs, steps.RunInput{Name: n.Name, Digest: n.sight.Content.Digest})
	}
	links, err := steps.LinkInputs.Call(ctx, r.ledger, query)
	for i, link := range links {
		n := newcomers[i]
		if link.ID != "" && !n.settled && !strings.HasSuffix(n.Path, "/") {
			n.ID, n.placed = link.ID, n.Path != ""
			continue
		}
		if n.withheld = n.withheld || link.Withheld; !n.settled {
			n.from = cmp.Or(link.CopyOf, n.from)
		}
		left = append(left, n)
	}
	return left, err
}

func (r *run) recordNew(ctx context.Context, newcomers []newcomer, byRef func(workspace.Sight) bool) error {
	if len(newcomers) == 0 {
		return nil
	}
	var req steps.SourcesRequest
	for _, n := range newcomers {
		file := op.File{Name: n.Name, At: n.Path, Executable: n.Path != "" && n.sight.Stamp.Executable, From: n.from}
		if n.withheld || byRef(n.sight) {
			file.Ref, n.unstored = &n.sight.Content, true
		} else if !strings.HasSuffix(n.Path, "/") {
			file.Path, file.Known = r.Space.FileOf(n.sight.Place), n.sight.Content
		}
		req.Files, req.Digests = append(req.Files, file), append(req.Digests, n.sight.Content.Digest)
	}
	ids, err := steps.RecordSources.Call(ctx, r.ledger, req)
	for i, id := range ids {
		n := newcomers[i]
		if n.ID, n.New = id, true; n.Path != "" {
			r.Space.NoteRecorded(n.Path, n.sight.Content.Digest)
		}
	}
	return err
}
