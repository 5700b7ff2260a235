package gitattr

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ErrCannotPin is returned where no line in a .gitattributes would have any effect.
var ErrCannotPin = errors.New("cannot be pinned")

// An Added is a line that Pin wrote.
type Added struct {
	File string `json:"file"`
	Line string `json:"line"`
}

// CanPin reports why Pin would refuse a path outright.
func CanPin(target string) error {
	_, _, err := locate(target)
	return err
}

// Pin stops git from converting a file, or everything in a folder, and asks git whether that worked.
// It returns the lines that it added: none if the path was pinned already.
func Pin(ctx context.Context, target string) ([]Added, error) {
	tree, name, err := locate(target)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(target)
	if err != nil {
		return nil, err
	}
	var added []Added
	files := []string{name}
	if info.IsDir() {
		if files, err = tree.git(ctx, nil, "--literal-pathspecs", "ls-files", "-z", "-co", "--exclude-standard", "--", name); err != nil {
			return nil, err
		}
		if added, err = tree.pinFolder(name); err != nil {
			return nil, err
		}
	}
	// A .gitattributes further down overrides a folder's line, so its files get their own.
	loose, err := tree.unpinned(ctx, files)
	if err != nil {
		return added, err
	}
	for _, name := range loose {
		file, rel := tree.nearestAttributes(name)
		if err := appendLine(file, Line(rel)); err != nil {
			return added, err
		}
		added = append(added, Added{file, Line(rel)})
	}
	if loose, err = tree.unpinned(ctx, loose); len(loose) > 0 {
		err = fmt.Errorf("%s %w: .git/info/attributes overrides the new line; remove the rule for it there", loose[0], ErrCannotPin)
	}
	return added, err
}

func (w workTree) pinFolder(name string) ([]Added, error) {
	file, rel := w.nearestAttributes(path.Join(name, "x"))
	line := "* -text"
	if dir := path.Dir(rel); dir != "." {
		line = quote(pattern(dir)+"/**") + " -text"
	}
	text, err := os.ReadFile(file)
	if err == nil && slices.Contains(strings.FieldsFunc(string(text), func(r rune) bool { return r == '\r' || r == '\n' }), line) {
		return nil, nil
	}
	if err := appendLine(file, line); err != nil {
		return nil, err
	}
	return []Added{{file, line}}, nil
}

// unpinned leaves the user's own attributes file out of account, since a clone does not get it.
func (w workTree) unpinned(ctx context.Context, names []string) ([]string, error) {
	attrs, err := w.attributes(ctx, names, "-c", "core.attributesFile="+os.DevNull)
	var loose []string
	for i, a := range attrs {
		if a.text != "unset" {
			loose = append(loose, names[i])
		}
	}
	return loose, err
}

// nearestAttributes returns the .gitattributes that has the last word on a name, and the name as
// seen from there.
func (w workTree) nearestAttributes(name string) (file, rel string) {
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		file = filepath.Join(string(w), dir, ".gitattributes")
		if dir == "." {
			return file, name
		}
		if _, err := os.Lstat(file); err == nil {
			return file, strings.TrimPrefix(name, dir+"/")
		}
	}
}

// appendLine appends, so that two pins at once both last.
func appendLine(file, line string) error {
	if info, err := os.Lstat(file); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("files under %s %w: git reads it only if it is a regular file; replace it with one", file, ErrCannotPin)
	}
	text, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return fmt.Errorf("files under %s %w: it looks like UTF-16, which git does not read; save it as UTF-8", file, ErrCannotPin)
	}
	end := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		end = "\r\n"
	}
	if len(text) > 0 && text[len(text)-1] != '\n' {
		line = end + line
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(line + end)
	return errors.Join(err, f.Close())
}
