// Package localfile edits the settings files that other programs keep in a worktree, and leaves all that
// is not record's as it is.
package localfile

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/record/record/internal/agent/checkout"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/textfile"
	"github.com/record/record/internal/workspace/git"
)

const maxSize = 8 << 20

// A File is one of those files, which need not exist.
type File struct {
	checkout.Checkout
	Top  string // of the worktree that has it
	Name string // from there, with slashes
}

// Path returns where the file is.
func (f File) Path() string { return filepath.Join(f.Top, f.Name) }

// Read returns the file's text, which is empty if there is no file.
func (f File) Read() ([]byte, error) {
	text, err := textfile.Read(f.Path(), maxSize)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// Unfit refuses to edit a file that has a fault.
func (f File) Unfit(fault error) error {
	return apierr.Invalid("%s is left as it is, because %v; mend it and try again", f.Path(), fault)
}

// Tracked reports whether git has the file, so that a change to it would be committed.
func (f File) Tracked(ctx context.Context) bool {
	if !f.InGit() || !Exists(f.Path()) {
		return false
	}
	listed, _ := git.Runner{Dir: f.Top, Unset: []string{"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"}}.Run(ctx, "ls-files", "--", f.Name)
	return listed != ""
}

// Save writes the file. One that it makes names a path on this machine, so git is told to pass it over.
// If such a file is left with nothing in it, it goes again.
func (f File) Save(text []byte, empty bool) error {
	info, err := os.Lstat(f.Path())
	switch {
	case err != nil && empty:
		return f.dropExclusion()
	case err != nil:
		return errors.Join(f.exclude(true), WriteThrough(f.Path(), text, 0o666))
	case !empty || !info.Mode().IsRegular() || !f.excluded():
		return WriteThrough(f.Path(), text, 0o666)
	}
	if err := durable.Remove(f.Path()); err != nil {
		return err
	}
	if dir := filepath.Dir(f.Path()); dir != f.Top {
		_ = os.Remove(dir) // only if it is empty
	}
	return f.dropExclusion()
}

// dropExclusion waits until no worktree has such a file.
func (f File) dropExclusion() error {
	if slices.ContainsFunc(f.Worktrees(), func(c checkout.Checkout) bool { return Exists(filepath.Join(c.Root, f.Name)) }) {
		return nil
	}
	return f.exclude(false)
}

func (f File) exclusion() []byte { return []byte("\n# made by record hook install\n/" + f.Name + "\n") }

func (f File) excludeFile() string { return filepath.Join(f.Common, "info", "exclude") }

func (f File) exclude(on bool) error {
	if !f.InGit() || f.excluded() == on {
		return nil
	}
	text, err := os.ReadFile(f.excludeFile())
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if text = bytes.ReplaceAll(text, f.exclusion(), nil); on {
		text = append(text, f.exclusion()...)
	}
	return WriteThrough(f.excludeFile(), text, 0o666)
}

func (f File) excluded() bool {
	text, _ := os.ReadFile(f.excludeFile())
	return !f.InGit() || bytes.Contains(text, f.exclusion())
}

// Newline returns the line ending that a text uses.
func Newline(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// Exists reports whether anything is at a path, be it a broken link.
func Exists(file string) bool {
	_, err := os.Lstat(file)
	return !errors.Is(err, os.ErrNotExist)
}

// WriteThrough replaces a file whole, or the file that it links to.
func WriteThrough(file string, text []byte, mode os.FileMode) error {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	}
	if info, err := os.Stat(file); err == nil {
		mode = info.Mode().Perm() | mode&0o100
	}
	if err := durable.Mkdir(filepath.Dir(file)); err != nil {
		return err
	}
	return durable.WriteFile(file, text, mode)
}
