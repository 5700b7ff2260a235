package app

import (
	"context"
	"path"
	"path/filepath"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/shellword"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/ledger"
)

// Survey returns the comparison of the workspace around the working folder with a ledger.
func (a *App) Survey(l *ledger.Ledger) (*pipeline.Survey, error) {
	if a.survey == nil {
		space, err := workspace.Find(".", l.Location())
		if dir := l.Location(); folder.HasExcerpt(dir) && (a.InRelease || folder.Within(dir, ".")) {
			space, err = workspace.OfRelease(dir, ".")
		}
		if err != nil {
			return nil, err
		}
		a.survey = pipeline.New((*op.Handle)(l), space)
	}
	return a.survey, nil
}

// PathOf turns an argument into a path. Outside a workspace, or beside the files of a release, it must be one already.
func PathOf(space *workspace.Workspace, arg string) (string, bool) {
	if space.Top == "" {
		return path.Clean(filepath.ToSlash(arg)), filepath.IsLocal(arg)
	}
	place, inside := space.PathOf(arg)
	if !inside && space.Released {
		return path.Clean(filepath.ToSlash(arg)), filepath.IsLocal(arg)
	}
	return place, inside && arg != ""
}

// Version returns how the path that an argument names stands. Its State is "" if it has no versions.
func (a *App) Version(ctx context.Context, l *ledger.Ledger, arg string) (pipeline.File, error) {
	survey, err := a.Survey(l)
	if err != nil {
		return pipeline.File{}, err
	}
	place, inside := PathOf(survey.Space, arg)
	if !inside {
		return pipeline.File{}, nil
	}
	files, err := survey.Versions(ctx, []string{place, place + "/"})
	if ledger.Code(err) == "forbidden" {
		return pipeline.File{}, nil // a worker's key sees no paths, so a file stands for its bytes alone
	}
	if files[0].State == "" && files[1].Recorded() {
		return files[1], err // a folder that a step left empty
	}
	return files[0], err
}

// currentID returns the id of a file's current version.
func currentID(arg string, f pipeline.File) (string, error) {
	switch {
	case f.State == pipeline.Modified:
		return "", pipeline.ErrModified(arg, f)
	case f.Several:
		return "", apierr.New(ledger.BadInput, "ambiguous", "%s is a result of several needs; name one by its id, from: record history %s", arg, shellword.Path(arg))
	}
	return f.ID, nil
}
