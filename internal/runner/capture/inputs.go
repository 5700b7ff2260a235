package capture

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/internal/workspace/recipe"
)

// Nobody asked for an undeclared input to be stored, so from this size on it is not.
const largeUndeclared = 1 << 20

var errTooManyInputs = apierr.Invalid(
	"the inputs are over the limit of %d files, so the command was not run; pack them into an archive, or name a manifest of them", steps.MaxInputs)

// linkDeclared records the inputs that are known before the command starts.
func (r *run) linkDeclared(ctx context.Context, survey *pipeline.Survey) error {
	places, err := r.findDeclared(ctx, survey)
	if err != nil {
		return err
	}
	byRef := workspace.CoveredBy(r.Refs)
	if err := r.link(ctx, survey, places, func(sight workspace.Sight) bool { return byRef(sight.Place) }); err != nil {
		return err
	}
	var redirected []string
	if r.Stdin != "" {
		redirected = append(redirected, r.Stdin)
	}
	if err := r.linkUndeclared(ctx, redirected); err != nil {
		return err
	}
	if r.Append {
		if err := r.link(ctx, survey, []string{r.Stdout}, func(workspace.Sight) bool { return false }); err != nil {
			return err
		}
	}
	for _, input := range r.result.Inputs {
		if input.Path == "" {
			r.recipe.Outside = append(r.recipe.Outside, recipe.Outside{Place: input.sight.Place, Digest: input.sight.Content.Digest})
		}
	}
	return nil
}

func (r *run) findDeclared(ctx context.Context, survey *pipeline.Survey) (places []string, err error) {
	own, named := survey.OwnFiles(r.Action), map[string]bool{}
	for _, pattern := range r.Inputs() {
		base, glob := pattern.Split()
		found, err := survey.Expand(ctx, pattern)
		if errors.Is(err, workspace.ErrTooMany) {
			return nil, errTooManyInputs
		} else if err != nil {
			return nil, apierr.Invalid("--in: %v", err)
		}
		r.sayLeftOut(pattern, found)
		files := found.Places
		switch {
		case len(files) == 0 && found.Folder && glob == "" && len(found.Secrets)+found.Ignored == 0:
			if workspace.IsPath(base) && base != "." {
				files = []string{base + "/"} // so that the step which left it empty is a parent
			}
		case len(files) == 0 && len(found.Secrets)+found.Ignored > 0:
			return nil, apierr.Invalid("--in %s: all of its files are ignored; name them one by one, or change %s", r.typed(pattern), workspace.IgnoreFile)
		case len(files) == 0:
			return nil, apierr.Invalid("--in %s: there is no such file, and none in a folder or glob of that name", r.typed(pattern))
		case found.Folder:
			if files, err = own.Without(ctx, pattern, files); err != nil {
				return nil, err
			}
		}
		for _, place := range files {
			if !named[place] {
				named[place], places = true, append(places, place)
			}
		}
		if len(places) > steps.MaxInputs {
			return nil, errTooManyInputs
		}
	}
	return places, nil
}

// typed spells a pattern as it would be typed in the command's folder.
func (r *run) typed(pattern workspace.Pattern) string {
	base, glob := pattern.Split()
	if glob == "" {
		return r.Space.Shown(base)
	}
	return strings.TrimPrefix(r.Space.Shown(base)+"/"+glob, "./")
}

func (r *run) sayLeftOut(pattern workspace.Pattern, found workspace.Found) {
	if len(found.Secrets) > 0 {
		r.Warn("%s: left out by default: %s; to record such a file, name it", r.typed(pattern), r.few(found.Secrets))
	}
	if len(found.Loops) > 0 {
		r.Warn("%s: not followed, since it links to a folder above it: %s", r.typed(pattern), r.few(found.Loops))
	}
}

// namedInArguments returns the paths that the arguments could name: each argument, and each word of
// one, since it may be --config=fit.yaml or a line for a shell.
func (r *run) namedInArguments() (paths []string) {
	seen, isOutput := map[string]bool{}, workspace.CoveredBy(r.Writes)
	for i, argument := range r.Command {
		if i == 0 && !strings.ContainsAny(argument, `/\`) {
			continue // it is looked for on PATH
		}
		if r.Block && i > 1 {
			break // what follows the script may be for its other blocks
		}
		words := strings.FieldsFunc(argument, func(c rune) bool { return strings.ContainsRune(" \t\n=,;|&<>()'\"`", c) })
		for _, word := range append([]string{argument}, words...) {
			if path, ok := r.Space.PathOf(word); ok && !seen[path] && !isOutput(path) {
				seen[path], paths = true, append(paths, path)
			}
		}
	}
	return paths
}

var interpreter = regexp.MustCompile(`^((ba|da|z)?sh|python|Rscript|node|perl|ruby|julia)[\d.]*(\.exe)?$`)

// script returns the place of the program's text. If that changes during the run, somebody has edited it.
func (r *run) script() string {
	if len(r.Command) > 1 && interpreter.MatchString(filepath.Base(r.Command[0])) {
		return r.Space.PlaceOf(r.Command[1])
	}
	return r.Space.PlaceOf(r.Command[0])
}

// linkArguments records the files that the arguments name, unless the command changed them.
func (r *run) linkArguments(ctx context.Context) error {
	return r.linkUndeclared(ctx, slices.DeleteFunc(slices.Clone(r.arguments), func(path string) bool {
		now, _ := r.Space.StampOf(path)
		edited := path == r.script() && now.Exists() && r.before[path].Exists()
		return !r.untouched(path) && !edited || r.isStream(path, r.Out) || r.isStream(path, r.Err) || r.Space.Installed(path)
	}))
}

// linkUndeclared records inputs that the user did not list. Large and ignored ones go by reference.
func (r *run) linkUndeclared(ctx context.Context, places []string) error {
	return r.linkFound(ctx, places, largeUndeclared)
}

func (r *run) linkFound(ctx context.Context, places []string, large int64) error {
	places = slices.DeleteFunc(places, func(place string) bool { return r.linked[place] })
	if len(r.result.Inputs)+len(places) > steps.MaxInputs {
		return apierr.Invalid("the command read more than %d files", steps.MaxInputs)
	}
	var byGit map[string]bool // asked for only if some file is new
	return r.link(ctx, pipeline.New(r.ledger, r.Space), places, func(sight workspace.Sight) bool {
		if byGit == nil {
			byGit = r.Space.IgnoredByGit(ctx, slices.DeleteFunc(slices.Clone(places), func(place string) bool { return !workspace.IsPath(place) }))
		}
		ignored, err := r.Space.Ignores(sight.Place)
		return sight.Content.Size >= large || ignored || err != nil || byGit[sight.Place]
	})
}

// changedInputs lists the inputs that were written during the run, and are no outputs. One that the
// command removed, as gzip does, was still read whole.
func (r *run) changedInputs(ctx context.Context, written map[string]bool) (places []string) {
	script := r.script()
	for _, input := range r.result.Inputs {
		place, before := input.sight.Place, input.sight.Stamp
		if r.tracer != nil && r.tracer.read[place].Exists() {
			before = r.tracer.read[place]
		} else if earlier, stamped := r.before[place]; stamped && place == script {
			before = earlier
		}
		now, _ := r.Space.StampOf(place)
		if written[place] || !now.Exists() || now == before {
			continue
		}
		// A new link or mode changes only the ctime, and so does a write whose mtime was set back.
		if now.Size == before.Size && now.Modified == before.Modified && now.Inode == before.Inode {
			if sight, err := r.Space.Look(ctx, place); err == nil && sight.Content == input.sight.Content {
				continue
			}
		}
		places = append(places, place)
	}
	return places
}
