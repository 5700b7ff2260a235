package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/git-pkgs/gitignore"

	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/textfile"
)

// IgnoreFile names what folders and globs leave out, in the syntax of .gitignore.
const IgnoreFile = ".recordignore"

const (
	largestIgnoreFile = 1 << 20

	ignoredByDefault = `.env
.env.*
!.env.example
id_rsa
id_dsa
id_ecdsa
id_ecdsa_sk
id_ed25519
id_ed25519_sk
*.pem
*.key
*.p12
*.pfx
*.ppk
.ssh/
__pycache__/
`
)

// ignores reads each folder's ignore file when it is first asked about that folder.
type ignores struct {
	top             string
	mu              sync.Mutex
	inside, outside *gitignore.Matcher
	loaded          map[string]error
	installed       map[string]bool
}

func newIgnores(top string) *ignores {
	return &ignores{top: top, loaded: map[string]error{}, installed: map[string]bool{}}
}

func defaults() *gitignore.Matcher {
	m := gitignore.New("")
	m.AddPatterns([]byte(ignoredByDefault), "")
	return m
}

// match reports whether a place is ignored, and whether that is by default and by no line of the user's.
func (ig *ignores) match(place string, isDir bool) (ignored, byDefault bool, err error) {
	ig.mu.Lock()
	defer ig.mu.Unlock()
	if ig.inside == nil {
		ig.inside, ig.outside = defaults(), defaults()
	}
	if !IsPath(place) {
		ignored = ig.outside.MatchPath(path.Base(place), isDir)
		return ignored, ignored, nil
	}
	if err := ig.load(place[:max(strings.LastIndexByte(place, '/'), 0)]); err != nil || !ig.inside.MatchPath(place, isDir) {
		return false, false, err
	}
	if isDir {
		place += "/"
	}
	return true, ig.inside.MatchDetail(place).Source == "", nil
}

func (ig *ignores) load(dir string) error {
	err, done := ig.loaded[dir]
	if done {
		return err
	}
	if dir != "" {
		err = ig.load(dir[:max(strings.LastIndexByte(dir, '/'), 0)])
	}
	if err == nil {
		err = ig.read(dir)
	}
	ig.loaded[dir] = err
	return err
}

// read fails on a line that it cannot use, since that line may be all that keeps a secret out.
func (ig *ignores) read(dir string) error {
	name := path.Join(dir, IgnoreFile)
	file := filepath.Join(ig.top, filepath.FromSlash(name))
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // a folder that cannot be entered has no files to ignore
	}
	text, err := textfile.Read(file, largestIgnoreFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return apierr.Invalid("%s: %v", name, err)
	}
	before := len(ig.inside.Errors())
	ig.inside.AddPatternsWithSource([]byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))), dir, name)
	if bad := ig.inside.Errors()[before:]; len(bad) > 0 {
		return apierr.Invalid("%s, line %d: %s: %s", name, bad[0].Line, bad[0].Pattern, bad[0].Message)
	}
	return nil
}

// Ignores reports whether a folder or a glob would leave a file out.
func (w *Workspace) Ignores(place string) (bool, error) {
	ignored, _, err := w.ignores.match(place, false)
	return ignored, err
}

// Installed reports whether a path is in a virtual environment or in node_modules, whose files are
// a program's and nobody's data.
func (w *Workspace) Installed(place string) bool {
	w.ignores.mu.Lock()
	defer w.ignores.mu.Unlock()
	for dir := path.Dir(place); IsPath(dir) && dir != "."; dir = path.Dir(dir) {
		holds, known := w.ignores.installed[dir]
		if !known {
			holds = holdsPackages(w.FileOf(dir))
			w.ignores.installed[dir] = holds
		}
		if holds {
			return true
		}
	}
	return false
}

func holdsPackages(dir string) bool {
	for _, sign := range []string{"pyvenv.cfg", "conda-meta"} {
		if _, err := os.Lstat(filepath.Join(dir, sign)); err == nil {
			return true
		}
	}
	return filepath.Base(dir) == "node_modules"
}
