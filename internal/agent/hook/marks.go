package hook

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/agent/checkout"
)

const (
	marksName       = "record-hooks"
	pauseRemembered = 24 * time.Hour
)

// marks is a folder of empty files, for what a worktree's hooks remember. None of it is worth an
// event or an fsync.
type marks string

func marksOf(c checkout.Checkout) marks {
	if c.InGit() {
		return marks(filepath.Join(c.GitDir, marksName))
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return marks(filepath.Join(c.Root, "."+marksName))
	}
	return marks(filepath.Join(cache, "record", marksName, digest(c.Root)))
}

// SharedFolder returns the folder for what all worktrees of a repository remember, out of reach of git clean.
func SharedFolder(c checkout.Checkout) string {
	if c.InGit() {
		return filepath.Join(c.Common, marksName)
	}
	return string(marksOf(c))
}

func digest(text string) string { return chain.Sum([]byte(text)).String()[:32] }

func (m marks) create(name string, flag int) error {
	if err := os.MkdirAll(string(m), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(filepath.Join(string(m), name), os.O_WRONLY|os.O_CREATE|flag, 0o666)
	if err != nil {
		return err
	}
	return f.Close()
}

func (m marks) noteFired(runtime string) { _ = m.create("fired-"+runtime, os.O_TRUNC) }

func (m marks) lastFired(runtime string) time.Time {
	info, err := os.Stat(filepath.Join(string(m), "fired-"+runtime))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// forgetFired is for a hook that has changed, which must earn its runtime's trust anew.
func forgetFired(c checkout.Checkout, r Runtime) {
	all := []string{string(marksOf(c))}
	if c.InGit() && (r.shared || r.IsGit()) {
		all = append(all, filepath.Join(c.Common, marksName))
		linked, _ := os.ReadDir(filepath.Join(c.Common, "worktrees"))
		for _, worktree := range linked {
			all = append(all, filepath.Join(c.Common, "worktrees", worktree.Name(), marksName))
		}
	}
	for _, dir := range all {
		_ = os.Remove(filepath.Join(dir, "fired-"+r.Name))
	}
}

// notePaused reports whether one of the writes is new. A pause that cannot be remembered would
// never let the retry through, so then there is none.
func (m marks) notePaused(writes []string) (isNew bool) {
	for _, write := range writes {
		switch err := m.create("paused-"+digest(write), os.O_EXCL); {
		case err == nil:
			isNew = true
		case !errors.Is(err, fs.ErrExist):
			return false
		}
	}
	return isNew
}

func (m marks) forgetOldPauses() {
	names, _ := fs.Glob(os.DirFS(string(m)), "paused-*")
	for _, name := range names {
		file := filepath.Join(string(m), name)
		if info, err := os.Stat(file); err == nil && time.Since(info.ModTime()) > pauseRemembered {
			_ = os.Remove(file)
		}
	}
}
