// Package gitdir finds the git worktree around a folder. It reads git's pointer files itself, as
// gitrepository-layout(5) describes them, since starting git would double a command's time.
package gitdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Worktree is one checkout of a repository. Its paths are absolute and free of symlinks.
type Worktree struct {
	Root   string // the top of the checked-out files
	GitDir string // git's folder for this worktree
	Common string // git's folder for what all worktrees share
}

// Linked returns the name of a worktree made by git worktree add, and "" for the main one.
func (w Worktree) Linked() string {
	if w.GitDir == w.Common {
		return ""
	}
	return filepath.Base(w.GitDir)
}

// Real returns an existing path, made absolute and free of symlinks.
func Real(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// Find returns the worktree that holds dir.
func Find(dir string) (Worktree, bool) {
	dir, err := Real(dir)
	for err == nil {
		if w, ok := At(dir); ok {
			return w, true
		}
		if filepath.Dir(dir) == dir {
			break
		}
		dir = filepath.Dir(dir)
	}
	return Worktree{}, false
}

// At returns the worktree whose top is root, a path from Real.
func At(root string) (Worktree, bool) {
	gitDir := filepath.Join(root, ".git")
	if pointer, err := os.ReadFile(gitDir); err == nil {
		gitDir = follow(root, strings.TrimPrefix(string(pointer), "gitdir: "))
	}
	gitDir, err := filepath.EvalSymlinks(gitDir)
	if err == nil {
		_, err = os.Lstat(filepath.Join(gitDir, "HEAD"))
	}
	if err != nil {
		return Worktree{}, false
	}
	w := Worktree{Root: root, GitDir: gitDir, Common: gitDir}
	if pointer, err := os.ReadFile(filepath.Join(gitDir, "commondir")); err == nil {
		if w.Common, err = filepath.EvalSymlinks(follow(gitDir, string(pointer))); err != nil {
			return Worktree{}, false
		}
	}
	return w, true
}

// Common returns git's folder for all the worktrees of the repository around dir, which may be a bare one.
func Common(dir string) (string, bool) {
	dir, err := Real(dir)
	for ; err == nil; dir = filepath.Dir(dir) {
		if common, ok := CommonAt(dir); ok || filepath.Dir(dir) == dir {
			return common, ok
		}
	}
	return "", false
}

// CommonAt is Common for the very top of a worktree or of a bare repository.
func CommonAt(dir string) (string, bool) {
	if w, ok := At(dir); ok {
		return w.Common, true
	}
	for _, part := range []string{"HEAD", "objects", "refs"} {
		if _, err := os.Stat(filepath.Join(dir, part)); err != nil {
			return "", false
		}
	}
	return dir, true
}

func follow(from, pointer string) string {
	pointer = filepath.FromSlash(strings.TrimRight(pointer, "\r\n"))
	if filepath.IsAbs(pointer) {
		return pointer
	}
	return filepath.Join(from, pointer)
}

// Tops returns the tops of the worktrees that a repository's common folder knows of, which may be gone.
func Tops(common string) (tops []string, err error) {
	if main, ok := At(filepath.Dir(common)); ok && main.Common == common {
		tops = append(tops, main.Root)
	}
	linked, err := os.ReadDir(filepath.Join(common, "worktrees"))
	if errors.Is(err, fs.ErrNotExist) {
		return tops, nil
	}
	for _, entry := range linked {
		dir := filepath.Join(common, "worktrees", entry.Name())
		pointer, err := os.ReadFile(filepath.Join(dir, "gitdir"))
		if err == nil {
			tops = append(tops, filepath.Dir(follow(dir, string(pointer))))
		} else if entry.IsDir() && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return tops, err
}
