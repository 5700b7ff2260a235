package manifest

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"syscall"
)

var (
	errOutside    = errors.New("it leads out of the folder")
	errLink       = errors.New("it is a symbolic link")
	errNotRegular = errors.New("it is not a regular file")
)

// An invalidError is a wrong argument.
type invalidError string

func (e invalidError) Error() string { return string(e) }
func (invalidError) Unwrap() error   { return fs.ErrInvalid }

// A folder opens files by their manifest names and keeps those names inside itself. It resolves
// each subfolder once, where an os.Root would walk the whole path again for every file.
type folder struct {
	root         string // absolute, with no links
	allowOutside bool
	subfolders   sync.Map // name → subfolder
}

type subfolder struct {
	prefix string // its real path, ending in a separator
	err    error
}

func openFolder(dir string, allowOutside bool) (*folder, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, invalidError(dir + " is not a folder; name the folder that holds the files")
	}
	root, err := realPath(dir)
	return &folder{root: root, allowOutside: allowOutside}, err
}

func realPath(name string) (string, error) {
	if !filepath.IsAbs(name) {
		// Links go first: making "link/.." absolute would drop both parts.
		resolved, err := filepath.EvalSymlinks(name)
		if err != nil || filepath.IsAbs(resolved) {
			return resolved, err
		}
		here, err := filepath.Abs(".")
		if err != nil {
			return "", err
		}
		name = here + string(filepath.Separator) + resolved
	}
	return filepath.EvalSymlinks(name)
}

// path returns where a name points, before links are followed.
func (f *folder) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(f.root, name)
}

// nameOf returns the manifest name of a path that has no links, if it is inside the folder.
func (f *folder) nameOf(resolved string) (string, bool) {
	rel, err := filepath.Rel(f.root, resolved)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// follow resolves every link in a name.
func (f *folder) follow(name string) (string, error) {
	if !f.allowOutside && name != "" && !filepath.IsLocal(name) {
		return "", errOutside
	}
	resolved, err := filepath.EvalSymlinks(f.path(name))
	if err != nil {
		return "", err
	}
	if _, inside := f.nameOf(resolved); !inside && !f.allowOutside {
		return "", errOutside
	}
	return resolved, nil
}

func (f *folder) subfolder(name string) subfolder {
	if known, ok := f.subfolders.Load(name); ok {
		return known.(subfolder)
	}
	resolved, err := f.follow(name)
	if err == nil {
		// A Windows junction survives EvalSymlinks, and is no folder to Lstat.
		var info fs.FileInfo
		if info, err = os.Lstat(resolved); err == nil && !info.IsDir() {
			err = syscall.ENOTDIR
		}
	}
	sub := subfolder{resolved + string(filepath.Separator), err}
	f.subfolders.Store(name, sub)
	return sub
}

// open opens a regular file. It never waits on a pipe.
func (f *folder) open(name string) (file, error) {
	dir, base := path.Split(filepath.ToSlash(name))
	if !f.allowOutside && base != "" && !filepath.IsLocal(base) {
		return noFile, errOutside
	}
	sub := f.subfolder(dir)
	if sub.err != nil {
		return noFile, sub.err
	}
	opened, err := openRegular(sub.prefix + base)
	if !errors.Is(err, errLink) {
		return opened, err
	}
	resolved, err := f.follow(name)
	if err != nil {
		return noFile, err
	}
	return openRegular(resolved)
}

// has reports whether a name leads to something in the folder.
func (f *folder) has(name string) bool {
	_, err := f.follow(name)
	return err == nil
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// cause drops the operation and path from an error, for a message that names the file itself.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
