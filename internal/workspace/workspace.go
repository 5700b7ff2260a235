// Package workspace is the folder that people work in: its paths, its patterns, and what its files hold now.
//
// A place says where a file is. For a file in the workspace it is the path from the top. For any other file it
// is the absolute location, which is private and never enters the chain. Both are written with slashes.
package workspace

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/storage/userconfig"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/workspace/gitdir"
)

// A Workspace is safe for concurrent use.
type Workspace struct {
	Top string // absolute and free of links; "" if there is no workspace, and so no file has a path
	Dir string // what relative names start from

	Released bool // it is the files of a release

	ledger  fs.FileInfo // the ledger's own folder, if it is on this machine
	private []string    // the real locations of this user's secrets and caches
	ignores *ignores
	cache   *cache
}

// Find returns the workspace around a folder: the nearest git worktree or folder that holds .record,
// or else RECORD_WORKSPACE.
func Find(dir, ledgerFolder string) (*Workspace, error) {
	dir, err := gitdir.Real(dir)
	if err != nil {
		return nil, err
	}
	top, err := topOf(dir)
	w := &Workspace{Top: top, Dir: dir, ignores: newIgnores(top), cache: newCache(top)}
	w.ledger, _ = os.Stat(ledgerFolder)
	config, _ := userconfig.Path("")
	cache, _ := userconfig.Cache()
	for _, dir := range []string{config, cache} {
		resolved, _ := gitdir.Real(dir) // it may not have been made yet
		w.private = append(w.private, cmp.Or(resolved, dir))
	}
	return w, err
}

func topOf(dir string) (string, error) {
	for at := dir; ; at = filepath.Dir(at) {
		if _, isTop := gitdir.At(at); isTop || folder.HasChain(filepath.Join(at, folder.InProject)) {
			return at, nil
		}
		if at == filepath.Dir(at) {
			break
		}
	}
	named := os.Getenv("RECORD_WORKSPACE")
	if named == "" {
		return "", nil
	}
	top, err := gitdir.Real(named)
	if info, _ := os.Stat(top); err != nil || info == nil || !info.IsDir() {
		return "", apierr.Invalid("RECORD_WORKSPACE=%s is no folder", named)
	}
	return top, nil
}

// At returns a scratch workspace, of which nothing is remembered.
func At(top string) *Workspace {
	return &Workspace{Top: top, Dir: top, ignores: newIgnores(top), cache: newCache("")}
}

// OfRelease returns the files of a release as a workspace, seen from any folder.
func OfRelease(release, dir string) (*Workspace, error) {
	release, err := gitdir.Real(release)
	if err != nil {
		return nil, err
	}
	w := At(filepath.Join(release, publish.FilesDir))
	w.Released = true
	w.Dir, err = gitdir.Real(dir)
	return w, err
}

// Require refuses to go on outside any workspace.
func (w *Workspace) Require() error {
	if w.Top != "" {
		return nil
	}
	return apierr.New(apierr.BadInput, "no-workspace",
		"%s is in no workspace, so its files have no paths; work in a git worktree or beside .record, or set RECORD_WORKSPACE", w.Dir)
}

// Distrust returns the same workspace with no stat cache, so that every file is read.
func (w *Workspace) Distrust() *Workspace {
	fresh := *w
	fresh.cache = newCache("")
	return &fresh
}

// In returns the same workspace as seen from another folder.
func (w *Workspace) In(dir string) *Workspace {
	moved := *w
	moved.Dir = dir
	return &moved
}

// IsPath tells a path, or "." for the top, from the place of a file outside the workspace.
func IsPath(place string) bool {
	return place != "" && place[0] != '/' && !filepath.IsAbs(filepath.FromSlash(place))
}

// PlaceOf returns the place of a file, which need not exist. A link inside the workspace is not
// resolved, so a file in a linked folder has a path.
func (w *Workspace) PlaceOf(file string) string {
	if !filepath.IsAbs(file) {
		file = filepath.Join(w.Dir, file)
	}
	file = filepath.Clean(file)
	if path, ok := w.pathWithin(file); ok {
		return path
	}
	// The way to the top may lead through a link, as /tmp does on macOS.
	var above []string
	for at := file; w.Top != "" && at != filepath.Dir(at); at = filepath.Dir(at) {
		above = append(above, at)
	}
	for _, at := range slices.Backward(above) {
		resolved, err := filepath.EvalSymlinks(at)
		if err != nil {
			break
		}
		if path, ok := w.pathWithin(resolved + file[len(at):]); ok {
			return path
		}
	}
	return filepath.ToSlash(file)
}

func (w *Workspace) pathWithin(file string) (string, bool) {
	rest, err := filepath.Rel(w.Top, file)
	path := filepath.ToSlash(rest)
	return path, w.Top != "" && err == nil && (path == "." || usable(path))
}

// PathOf returns the path of a file, if it has one.
func (w *Workspace) PathOf(file string) (string, bool) {
	place := w.PlaceOf(file)
	return place, IsPath(place)
}

// usable keeps a path from a ledger out of git's folder and the ledger's, and inside the workspace on every system.
func usable(path string) bool {
	if _, err := filepath.Localize(strings.TrimSuffix(path, "/")); err != nil || !work.ValidPath(path) {
		return false
	}
	for name := range strings.SplitSeq(path, "/") {
		if bookkeeping(name) {
			return false
		}
	}
	return true
}

func bookkeeping(name string) bool {
	return strings.HasPrefix(name, ".") &&
		(strings.EqualFold(name, ".git") || strings.EqualFold(name, folder.InProject) || strings.HasPrefix(name, durable.TempPrefix))
}

// FileOf returns the file at a place, or "" for a path that no file here can have.
func (w *Workspace) FileOf(place string) string {
	switch {
	case !IsPath(place):
		return filepath.FromSlash(place)
	case place == ".":
		return w.Top
	case w.Top == "" || !usable(place):
		return ""
	}
	return strings.TrimSuffix(w.Top, string(filepath.Separator)) + string(filepath.Separator) + filepath.FromSlash(strings.TrimSuffix(place, "/"))
}

// Shown spells a path as someone in the working folder would type it.
func (w *Workspace) Shown(place string) string {
	file := w.FileOf(place)
	relative, err := filepath.Rel(w.Dir, file)
	if !IsPath(place) || file == "" || err != nil {
		return place
	}
	if strings.HasSuffix(place, "/") {
		relative += "/"
	}
	return filepath.ToSlash(relative)
}

// Name is what the chain calls a file: its path, or else its way down from the working folder, or
// else its last name.
func (w *Workspace) Name(place string) string {
	if IsPath(place) {
		return place
	}
	name, err := filepath.Rel(w.Dir, filepath.FromSlash(place))
	if err != nil || !filepath.IsLocal(name) {
		name = filepath.Base(place)
	}
	return strings.ToValidUTF8(filepath.ToSlash(name), "\uFFFD")
}

// Within reports whether a place is a folder, or lies below it.
func Within(place, folder string) bool {
	if folder == "." {
		return IsPath(place)
	}
	rest, ok := strings.CutPrefix(place, strings.TrimSuffix(folder, "/"))
	return ok && (rest == "" || rest[0] == '/')
}
