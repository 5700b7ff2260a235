package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"
)

// A listing is what counts as a folder's files, and what was skipped, each sorted by name.
type listing struct {
	files   []string
	skipped []Skipped
}

type walker struct {
	ctx     context.Context
	folder  *folder
	exclude []glob
	own     []string
	withGit bool
	group   errgroup.Group
	mu      sync.Mutex
	listing
}

func (f *folder) list(ctx context.Context, opt Options) (listing, error) {
	return (&walker{ctx: ctx, folder: f, own: f.ownNames(opt.Self)}).list("", opt.Exclude)
}

func (w *walker) list(prefix string, exclude []string) (listing, error) {
	for _, pattern := range exclude {
		g, err := parseGlob(pattern)
		if err != nil {
			return listing{}, err
		}
		w.exclude = append(w.exclude, g)
	}
	w.group.SetLimit(runtime.GOMAXPROCS(0))
	w.group.Go(func() error { return w.walk(prefix) })
	err := w.group.Wait()
	slices.Sort(w.files)
	slices.SortFunc(w.skipped, func(a, b Skipped) int { return cmp.Compare(a.Name, b.Name) })
	return w.listing, err
}

// walk lists the folder whose files' names start with prefix.
func (w *walker) walk(prefix string) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	entries, err := os.ReadDir(w.folder.path(prefix))
	if err != nil {
		return err
	}
	var found listing
	for _, entry := range entries {
		name := prefix + entry.Name()
		switch {
		case w.leavesOut(name, entry):
		case entry.IsDir():
			if !w.group.TryGo(func() error { return w.walk(name + "/") }) {
				if err := w.walk(name + "/"); err != nil {
					return err
				}
			}
		default:
			if reason := w.reasonToSkip(name, entry.Type()); reason != "" {
				found.skipped = append(found.skipped, Skipped{name, reason})
			} else {
				found.files = append(found.files, name)
			}
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.files = append(w.files, found.files...)
	w.skipped = append(w.skipped, found.skipped...)
	return nil
}

func (w *walker) leavesOut(name string, entry fs.DirEntry) bool {
	return entry.Name() == ".git" && !w.withGit || slices.Contains(w.own, name) ||
		slices.ContainsFunc(w.exclude, func(g glob) bool { return g.matches(name, entry) })
}

func (w *walker) reasonToSkip(name string, mode fs.FileMode) string {
	if holdsBytes(mode) {
		return ""
	}
	if mode&fs.ModeSymlink == 0 {
		return "a pipe, socket or device"
	}
	target, err := w.folder.follow(name)
	if errors.Is(err, errOutside) {
		return "a link that leads out of the folder"
	}
	info, statErr := os.Stat(target)
	switch targetName, _ := w.folder.nameOf(target); {
	case err != nil || statErr != nil:
		return "a link that leads nowhere"
	case info.IsDir():
		return "a link to a folder"
	case !holdsBytes(info.Mode()):
		return "a link to a pipe, socket or device"
	case slices.Contains(w.own, targetName):
		return "a link to the manifest"
	}
	return ""
}

// holdsBytes is true of regular files, and of those that Windows keeps in cloud storage.
func holdsBytes(mode fs.FileMode) bool { return mode.Type()&^fs.ModeIrregular == 0 }

// ownNames returns the names that the manifest at a path and its signatures have in the folder.
func (f *folder) ownNames(self string) []string {
	dir, base := filepath.Split(self)
	parent, err := realPath(cmp.Or(dir, "."))
	if self == "" || err != nil {
		return nil
	}
	name, _ := f.nameOf(filepath.Join(parent, base))
	return f.withSignatures(name)
}

// withSignatures adds the names of a manifest's signatures and, if it has one, of its certificates.
func (f *folder) withSignatures(name string) []string {
	names := []string{name}
	for _, suffix := range []string{".asc", ".sig", ".sign", ".gpg", ".minisig", ".p7s", ".sigstore", ".sigstore.json"} {
		names = append(names, name+suffix)
	}
	if slices.ContainsFunc(names[1:], f.has) {
		names = append(names, name+".pem", name+".cert")
	}
	return names
}

type glob struct {
	pattern                string
	wholePath, foldersOnly bool
}

func parseGlob(text string) (glob, error) {
	pattern, foldersOnly := strings.CutSuffix(filepath.ToSlash(text), "/")
	wholePath := strings.Contains(pattern, "/")
	pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	if pattern == "" || !doublestar.ValidatePattern(pattern) {
		return glob{}, invalidError(fmt.Sprintf(`%q is not a glob; close each [ and {, or put \ before it`, text))
	}
	return glob{pattern, wholePath, foldersOnly}, nil
}

func (g glob) matches(name string, entry fs.DirEntry) bool {
	if !g.wholePath {
		name = entry.Name()
	}
	return (entry.IsDir() || !g.foldersOnly) && doublestar.MatchUnvalidated(g.pattern, name)
}
