package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/text/apierr"
)

// MaxFound is the most files that a pattern may stand for.
const MaxFound = 1_000_000

// ErrTooMany ends a walk that has passed its limit.
var ErrTooMany = errors.New("too many files")

// Found is what a pattern stands for now.
type Found struct {
	Places []string // of regular files, sorted
	Exists bool     // the place that the pattern starts from is there
	Folder bool     // and it is a folder, so the files were not named one by one

	Secrets []string // what was left out by default
	Ignored int      // how many files and folders an ignore file left out
	Loops   []string // links that lead back to a folder above them
}

type walk struct {
	*Workspace
	Found
	ctx    context.Context
	covers func(string) bool
	room   int  // for more files and folders
	survey bool // only this workspace's own files matter, and what cannot be read is passed over
}

// Expand finds the files of a pattern. A folder or a glob follows links. It leaves out what is
// ignored, release folders, and the folders of git and of ledgers.
func (w *Workspace) Expand(ctx context.Context, p Pattern) (Found, error) {
	return (&walk{Workspace: w, ctx: ctx, room: MaxFound}).start(p)
}

func (k *walk) start(p Pattern) (Found, error) {
	base, glob := p.Split()
	file := k.FileOf(base)
	info, err := os.Stat(file)
	switch {
	case isAbsent(err):
		return Found{}, nil
	case err != nil:
		return Found{}, err
	case info.Mode().IsRegular() && glob == "":
		return Found{Places: []string{base}, Exists: true}, nil
	case !info.IsDir():
		return Found{}, apierr.Invalid("%s is not a regular file or a folder, so it cannot be read twice", k.Shown(base))
	}
	resolved, err := filepath.EvalSymlinks(file)
	if err != nil {
		return Found{}, err
	}
	depth := math.MaxInt
	if glob != "" && !strings.Contains(glob, "**") {
		depth = strings.Count(glob, "/")
	}
	k.Exists, k.Folder, k.covers = true, true, p.Covers()
	err = k.folder(base, file, []string{resolved}, depth)
	slices.Sort(k.Places)
	return k.Found, err
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

// folder walks one folder. above has the real locations of it and of those that led to it, and depth is
// how much further down a glob could still begin to match.
func (k *walk) folder(place, dir string, above []string, depth int) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !k.survey && !isAbsent(err) {
		return err
	}
	if len(above) > 1 && (k.passesOver(dir, entries) || slices.Contains(k.private, above[len(above)-1])) {
		return nil
	}
	if k.room -= len(entries); k.room < 0 {
		return fmt.Errorf("%s has %w", k.Shown(place), ErrTooMany)
	}
	for _, entry := range entries {
		if !bookkeeping(entry.Name()) {
			if err := k.entry(k.below(place, dir, entry.Name()), dir, entry, above, depth); err != nil {
				return err
			}
		}
	}
	return k.ctx.Err()
}

func (k *walk) below(place, dir, name string) string {
	switch {
	case IsPath(place) && !usable(name):
		return filepath.ToSlash(filepath.Join(dir, name))
	case place == ".":
		return name
	case !IsPath(place) && filepath.Join(dir, name) == k.Top:
		return "."
	}
	return strings.TrimSuffix(place, "/") + "/" + name
}

func (k *walk) passesOver(dir string, entries []fs.DirEntry) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	if has(folder.ManifestFile) && folder.IsRelease(dir) || k.survey && (has(".git") || holdsPackages(dir)) {
		return true
	}
	if !has(folder.ChainDir) || k.ledger == nil {
		return false
	}
	info, err := os.Stat(dir)
	return err == nil && os.SameFile(info, k.ledger)
}

func (k *walk) entry(place, dir string, entry fs.DirEntry, above []string, depth int) error {
	mode, isLink := entry.Type(), entry.Type()&fs.ModeSymlink != 0
	if isLink {
		info, err := os.Stat(filepath.Join(dir, entry.Name()))
		if err != nil || k.survey && info.IsDir() {
			return nil //nolint:nilerr // a broken link is no file
		}
		mode = info.Mode()
	}
	covered := k.covers(place)
	if !mode.IsDir() && !mode.IsRegular() || !covered && (!mode.IsDir() || depth == 0) {
		return nil
	}
	switch ignored, byDefault, err := k.ignores.match(place, mode.IsDir()); {
	case err != nil:
		return err
	case ignored && covered && byDefault:
		k.Secrets = append(k.Secrets, place)
	case ignored && covered:
		k.Ignored++
	case ignored:
	case mode.IsRegular():
		k.Places = append(k.Places, place)
	default:
		if covered {
			depth = math.MaxInt
		}
		return k.descend(place, filepath.Join(dir, entry.Name()), isLink, above, depth-1)
	}
	return nil
}

func (k *walk) descend(place, dir string, isLink bool, above []string, depth int) (err error) {
	resolved := filepath.Join(above[len(above)-1], filepath.Base(dir))
	if isLink {
		if resolved, err = filepath.EvalSymlinks(dir); err != nil {
			return err
		}
		if slices.ContainsFunc(above, func(at string) bool { return Within(filepath.ToSlash(at), filepath.ToSlash(resolved)) }) {
			k.Loops = append(k.Loops, place)
			return nil
		}
	}
	return k.folder(place, dir, append(above, resolved), depth)
}
