// Package checkout joins a ledger's scopes and commitments to the files and commits of the worktree
// that a command runs in. The ledger itself sees neither.
package checkout

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/record/record/internal/rules/glob"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/workspace/gitdir"
)

// A Checkout is a worktree, seen from a folder in it. Outside git only Root is set: it is the folder
// that has the .record in it, or else that folder itself.
type Checkout struct {
	gitdir.Worktree
	Dir string
}

// At returns the checkout around a folder.
func At(dir string) (Checkout, error) {
	dir, err := gitdir.Real(dir)
	if err != nil {
		return Checkout{}, err
	}
	if worktree, ok := gitdir.Find(dir); ok {
		return Checkout{worktree, dir}, nil
	}
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if exists(filepath.Join(at, ".record")) {
			return Checkout{gitdir.Worktree{Root: at}, dir}, nil
		}
	}
	return Checkout{gitdir.Worktree{Root: dir}, dir}, nil
}

// InGit reports whether the checkout is a git worktree.
func (c Checkout) InGit() bool { return c.GitDir != "" }

// Primary returns the top of the repository's first worktree, or of this one if it has none.
func (c Checkout) Primary() string {
	if filepath.Base(c.Common) == ".git" {
		return filepath.Dir(c.Common)
	}
	return c.Root
}

// Worktrees returns this worktree, and then the others of its repository that are still there.
func (c Checkout) Worktrees() []Checkout {
	all := []Checkout{c}
	if !c.InGit() {
		return all
	}
	roots := []string{c.Primary()}
	linked, _ := os.ReadDir(filepath.Join(c.Common, "worktrees"))
	for _, entry := range linked {
		dir := filepath.Join(c.Common, "worktrees", entry.Name())
		pointer, _ := os.ReadFile(filepath.Join(dir, "gitdir"))
		file := strings.TrimRight(string(pointer), "\r\n")
		if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		roots = append(roots, filepath.Dir(file))
	}
	for _, root := range roots {
		root, err := gitdir.Real(root)
		if other, ok := gitdir.At(root); err == nil && ok && other.Common == c.Common && root != c.Root {
			all = append(all, Checkout{other, root})
		}
	}
	return all
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

// absolute reads what someone typed. A path starts at the top of the worktree, unless it starts
// with a dot or is plainly meant from the current folder.
func (c Checkout) absolute(typed string) string {
	first, _, _ := strings.Cut(filepath.ToSlash(typed), "/")
	switch {
	case filepath.IsAbs(typed):
		return filepath.Clean(typed)
	case first == "." || first == "..", !exists(filepath.Join(c.Root, first)) && exists(filepath.Join(c.Dir, first)):
		return filepath.Join(c.Dir, typed)
	}
	return filepath.Join(c.Root, typed)
}

// split gives an absolute path as the part that exists, from the top of its worktree and free of
// symlinks, and the rest. A file in another worktree of the repository is the same file.
func (c Checkout) split(file string) (existing, rest string, inside bool) {
	for ; file != filepath.Dir(file); file, rest = filepath.Dir(file), path.Join(filepath.Base(file), rest) {
		target, err := filepath.EvalSymlinks(file)
		if err != nil {
			continue
		}
		root := c.Root
		if other, ok := gitdir.Find(target); ok && other.Common == c.Common {
			root = other.Root
		}
		if existing, err = filepath.Rel(root, target); err == nil && filepath.IsLocal(existing) {
			return filepath.ToSlash(existing), rest, true
		}
	}
	return "", "", false
}

// Locate returns an absolute path as scopes name it, if it is in the repository.
func (c Checkout) Locate(file string) (string, bool) {
	existing, rest, inside := c.split(filepath.Clean(file))
	return path.Join(existing, rest), inside
}

func (c Checkout) each(typed []string, join func(typed, existing, rest string) string) ([]string, error) {
	var all []string
	for _, text := range typed {
		if text = strings.TrimSpace(text); text == "" {
			return nil, apierr.Invalid("a path is empty")
		}
		existing, rest, inside := c.split(c.absolute(text))
		if !inside {
			return nil, apierr.Invalid("%s is outside the worktree %s; write paths from its top, as in src/main.go", text, c.Root)
		}
		all = append(all, join(text, existing, rest))
	}
	return all, nil
}

func (c Checkout) isFolder(typed, existing, rest string) bool {
	info, err := os.Stat(filepath.Join(c.Root, existing, rest))
	return err == nil && info.IsDir() || os.IsPathSeparator(typed[len(typed)-1])
}

// Paths returns typed paths as scopes name them. A folder's ends in a slash.
func (c Checkout) Paths(typed []string) ([]string, error) {
	return c.each(typed, func(text, existing, rest string) string {
		if c.isFolder(text, existing, rest) {
			return path.Join(existing, rest) + "/"
		}
		return path.Join(existing, rest)
	})
}

// Patterns is Paths for globs. A name that exists stands for itself, brackets and all, and a folder
// for all that is in it.
func (c Checkout) Patterns(typed []string) ([]string, error) {
	for _, text := range typed {
		text = strings.TrimSpace(text)
		_, rest, _ := c.split(c.absolute(text))
		if slip := slipIn(text, rest); slip != "" {
			return nil, apierr.Invalid("%.200s would cover no file here: %s", text, slip)
		}
	}
	return c.each(typed, func(text, existing, rest string) string {
		pattern := path.Join(glob.Escape(existing), rest)
		if c.isFolder(text, existing, rest) {
			return path.Join(pattern, "**")
		}
		return pattern
	})
}

// slipIn names a habit from other tools that makes a valid pattern which warns nobody. rest is the
// part of the typed text that does not exist.
func slipIn(typed, rest string) string {
	if strings.HasPrefix(typed, "!") && strings.HasPrefix(rest, "!") {
		return "! excludes nothing; use --not, or start with ./ if it is part of the name"
	}
	depth, escaped := 0, false
	for _, r := range rest {
		switch {
		case escaped && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			return "write / between folders"
		case escaped || r == '\\':
			escaped = !escaped
		case r == '{' || r == '[':
			depth++
		case r == '}' || r == ']':
			depth--
		case r == ',' && depth == 0:
			return "give each pattern by itself, or write [,] for a comma in a name"
		}
	}
	return ""
}
