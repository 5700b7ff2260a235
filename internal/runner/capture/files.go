package capture

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// finder turns the files, folders and globs of a command line into regular files.
type finder struct {
	ledger fs.FileInfo // the ledger's own folder, if it is on this machine
}

// find returns the files that a pattern stands for, sorted. A name that exists is never a glob.
func (f finder) find(pattern string) ([]string, error) {
	matches := []string{pattern}
	if _, err := os.Stat(pattern); err != nil {
		if !isGlob(pattern) {
			if errors.Is(err, fs.ErrNotExist) {
				return nil, nil
			}
			return nil, err
		}
		if matches, err = doublestar.FilepathGlob(pattern, doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors()); err != nil {
			return nil, fmt.Errorf("%s: %w", pattern, err)
		}
		base, _ := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
		matches = slices.DeleteFunc(matches, func(match string) bool { return f.within(match, filepath.FromSlash(base)) })
	}
	var files []string
	for _, match := range matches {
		info, err := os.Stat(match)
		switch {
		case errors.Is(err, fs.ErrNotExist): // a broken link
		case err != nil:
			return nil, err
		case info.IsDir():
			if files, err = f.walk(files, match); err != nil {
				return nil, err
			}
		case info.Mode().IsRegular():
			files = append(files, filepath.Clean(match))
		case match == pattern:
			return nil, fmt.Errorf("%s is not a regular file or a folder, so it cannot be read twice", pattern)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[{") }

// walk follows links to files, and not links to folders, which could loop.
func (f finder) walk(files []string, dir string) ([]string, error) {
	root := filepath.Clean(dir) + string(filepath.Separator)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && f.bookkeeping(path):
			return filepath.SkipDir
		case entry.IsDir(), entry.Name() == ".git":
		default:
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				files = append(files, filepath.Clean(path))
			}
		}
		return nil
	})
	return files, err
}

// bookkeeping reports whether a folder is git's or a ledger's, whose files are nobody's data.
func (f finder) bookkeeping(dir string) bool {
	if name := filepath.Base(dir); name == ".git" || name == ".record" {
		return true
	}
	info, err := os.Stat(dir)
	return err == nil && f.ledger != nil && os.SameFile(info, f.ledger)
}

// within reports whether a glob went from its base into such a folder to match path.
func (f finder) within(path, base string) bool {
	for ; path != base && path != filepath.Dir(path); path = filepath.Dir(path) {
		if f.bookkeeping(path) {
			return true
		}
	}
	return false
}
