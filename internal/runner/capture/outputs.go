package capture

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/workspace"
)

// stampFiles notes how the files are before the command can change them.
func (r *run) stampFiles(ctx context.Context) (err error) {
	r.arguments = r.namedInArguments()
	places := slices.Clone(r.arguments)
	for _, pattern := range r.Writes {
		existing, err := r.Space.Expand(ctx, pattern)
		if err != nil {
			return apierr.Invalid("--out: %v", err)
		}
		if places = append(places, existing.Places...); !existing.Exists {
			base, _ := pattern.Split()
			r.noteFresh(base)
		}
	}
	if r.before, err = r.Space.Stamps(ctx, places); err != nil || r.Space.Top == "" || r.InCompany {
		return err
	}
	if r.snapshot, err = r.Space.Snapshot(ctx); errors.Is(err, workspace.ErrTooMany) {
		r.Warn("the workspace has over %d files, so undeclared outputs are not looked for; list large folders in %s", workspace.MaxSnapshot, workspace.IgnoreFile)
		return nil
	}
	return err
}

// noteFresh notes the first name on the way to an output that does not exist yet, since a command that
// makes a folder may fail if it finds it there.
func (r *run) noteFresh(place string) {
	for workspace.IsPath(place) && place != "." {
		if _, err := os.Lstat(r.Space.FileOf(path.Dir(place))); err == nil {
			r.recipe.Fresh = append(r.recipe.Fresh, place)
			return
		}
		place = path.Dir(place)
	}
}

// untouched reports whether a file is still as it was.
func (r *run) untouched(place string) bool {
	now, err := r.Space.StampOf(place)
	return err == nil && now.Exists() && now == r.before[place]
}

// findOutputs leaves out files that the command did not write, since they would pass for results of
// inputs that they were never made from.
func (r *run) findOutputs(ctx context.Context) (places []string, err error) {
	for _, pattern := range r.Writes {
		found, err := r.Space.Expand(ctx, pattern)
		if err != nil {
			return nil, fmt.Errorf("the outputs in %s could not be read: %w", r.nameOf(pattern), withoutLocation(err))
		}
		r.sayLeftOut(pattern, found)
		base, glob := pattern.Split()
		written := slices.DeleteFunc(slices.Clone(found.Places), func(place string) bool {
			// A shell empties the file that it sends stdout to before record starts.
			return !r.UnchangedOK && r.untouched(place) && place != r.Stdout && place != r.Stderr
		})
		switch {
		case len(found.Places) == 0 && found.Folder && glob == "" && base != ".":
			written = []string{base + "/"}
		case len(found.Places) == 0:
			return nil, fmt.Errorf("the command did not write %s", r.nameOf(pattern))
		case len(written) == 0:
			return nil, fmt.Errorf("the command left %s as it was; if that is expected, add --unchanged-ok", r.nameOf(pattern))
		case len(written) < len(found.Places) && !r.Replay:
			r.Warn("--out %s: the command wrote %d of its %d files, and only those are recorded; for all, add --unchanged-ok", r.typed(pattern), len(written), len(found.Places))
		}
		places = append(places, written...)
	}
	if r.tracer != nil {
		traced, err := r.tracer.outputs(ctx)
		if err != nil {
			return nil, err
		}
		places = append(places, traced...)
	}
	if r.Stdout != "" {
		places = append(places, r.Stdout)
	}
	seen := map[string]bool{}
	places = slices.DeleteFunc(places, func(place string) bool {
		repeated := seen[place]
		seen[place] = true
		return repeated
	})
	if len(places) > op.MaxFiles {
		return nil, fmt.Errorf("the command wrote %d files, and the limit is %d; pack them into an archive", len(places), op.MaxFiles)
	}
	return places, nil
}

// withoutLocation keeps where the workspace is out of a reason, which goes into the chain.
func withoutLocation(err error) error {
	if cause, ok := errors.AsType[*os.PathError](err); ok {
		return cause.Err
	}
	return err
}

// outputFiles stores no file that was read by reference and rewritten in place.
func (r *run) outputFiles(ctx context.Context, places []string) ([]op.File, error) {
	files, private := make([]op.File, len(places)), map[string]bool{}
	for _, input := range r.result.Inputs {
		private[input.sight.Place] = input.unstored
	}
	for i, place := range places {
		switch dir, isFolder := strings.CutSuffix(place, "/"); {
		case !isFolder && private[place]:
			sight, err := r.Space.Look(ctx, place)
			if err != nil {
				return nil, err
			}
			files[i] = op.File{Name: r.Space.Name(place), Path: r.Space.FileOf(place), Ref: &sight.Content}
		case !isFolder:
			files[i] = op.File{Name: r.Space.Name(place), Path: r.Space.FileOf(place)}
		case workspace.IsPath(place):
			files[i] = op.File{Name: place, At: place}
		default:
			files[i] = op.File{Name: r.Space.Name(dir) + "/"}
		}
	}
	return files, nil
}

// nameForgotten names the files that changed during the run, and that the step does not know.
func (r *run) nameForgotten(ctx context.Context, written map[string]bool) {
	if r.snapshot == nil {
		return
	}
	after, err := r.Space.Snapshot(ctx)
	if err != nil {
		return
	}
	isOutput := workspace.CoveredBy(r.Writes)
	r.result.Undeclared = slices.DeleteFunc(r.snapshot.Differing(after), func(place string) bool {
		removedByDesign := !after[place].Exists() && (isOutput(place) || r.tracer != nil && r.tracer.written[place])
		return written[place] || r.linked[place] || removedByDesign || r.isStream(place, r.Err)
	})
	if len(r.result.Undeclared) > 0 {
		r.Warn("changed during the run, and not recorded: %s; name outputs with --out, and list scratch files in %s", r.few(r.result.Undeclared), workspace.IgnoreFile)
	}
}
