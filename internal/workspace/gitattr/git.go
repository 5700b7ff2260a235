package gitattr

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/record/record/internal/workspace/git"
	"github.com/record/record/internal/workspace/gitdir"
)

// ErrNoRepository is returned for a path that is in no git work tree.
var ErrNoRepository = errors.New("not in a git work tree")

// A workTree is the top folder of a checkout.
type workTree string

// locate returns the work tree that holds a path, and the path's name in it. It runs no program, so
// a file outside git costs next to nothing.
func locate(path string) (workTree, string, error) {
	path, err := gitdir.Real(path)
	if err != nil {
		return "", "", err
	}
	for dir := path; filepath.Base(dir) != ".git"; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			name, err := filepath.Rel(dir, path)
			return workTree(dir), filepath.ToSlash(name), err
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return "", "", ErrNoRepository
}

// git runs a command that prints NUL-ended fields, with the given fields as its input. Exit status
// 1 means that nothing was found.
func (w workTree) git(ctx context.Context, input []string, args ...string) ([]string, error) {
	// Inside a git hook these name the hook's repository, which may not be this one.
	ofTheHook := []string{"GIT_DIR=", "GIT_WORK_TREE=", "GIT_INDEX_FILE="}
	fields, err := git.Runner{Dir: string(w), Unset: ofTheHook, Input: input}.Fields(ctx, args...)
	if git.SaidNo(err) {
		return fields, nil
	}
	return fields, err
}

// attributes are a file's line-ending attributes, as git check-attr prints them.
type attributes struct{ text, eol string }

func (w workTree) attributes(ctx context.Context, names []string, options ...string) ([]attributes, error) {
	if len(names) == 0 {
		return nil, nil
	}
	fields, err := w.git(ctx, names, append(options, "check-attr", "-z", "--stdin", "text", "crlf", "eol")...)
	if err != nil {
		return nil, err
	}
	const perFile = 9 // name, attribute and value, three times
	if len(fields) != perFile*len(names) {
		return nil, fmt.Errorf("git check-attr gave %d fields for %d files in %s", len(fields), len(names), w)
	}
	var all []attributes
	for f := range slices.Chunk(fields, perFile) {
		a := attributes{text: "unspecified", eol: f[8]}
		// "crlf" is the old name of "text". Git ignores values other than these.
		for _, value := range []string{f[5], f[2]} {
			if slices.Contains([]string{"set", "unset", "auto", "input"}, value) {
				a.text = value
			}
		}
		all = append(all, a)
	}
	return all, nil
}

// autoCRLF returns core.autocrlf as "true", "false" or "input".
func (w workTree) autoCRLF(ctx context.Context) (string, error) {
	fields, err := w.git(ctx, nil, "config", "-z", "--get-regexp", `^core\.autocrlf$`)
	if len(fields) == 0 {
		return "false", err
	}
	_, value, hasValue := strings.Cut(strings.ToLower(fields[len(fields)-1]), "\n")
	switch {
	case value == "input":
		return value, nil
	case hasValue && slices.Contains([]string{"", "0", "false", "no", "off"}, value):
		return "false", nil
	}
	return "true", nil
}
