package ledger

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"

	"github.com/record/record/internal/workspace/gitdir"
)

const (
	folderName = ".record"
	nameInGit  = "record"
)

func isLedger(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, "chain"))
	return err == nil && info.IsDir()
}

func noLedger(what string) error {
	return &Error{Class: BadInput, Code: "no-ledger", Message: what + "; make one with record init, or name one with --ledger or RECORD_LEDGER"}
}

// Find returns the ledger that serves the folder dir: the one named by RECORD_LEDGER, else the
// nearest .record upwards within the repository, else record in git's common directory.
func Find(dir string) (string, error) {
	if named := os.Getenv("RECORD_LEDGER"); named != "" {
		return named, nil
	}
	start, err := gitdir.Real(dir)
	if err != nil {
		return "", asError(err)
	}
	for at := start; ; at = filepath.Dir(at) {
		if found := filepath.Join(at, folderName); isLedger(found) {
			return found, nil
		}
		worktree, isRoot := gitdir.At(at)
		if found := filepath.Join(worktree.Common, nameInGit); isRoot && isLedger(found) {
			return found, nil
		}
		if isRoot || filepath.Dir(at) == at {
			return "", noLedger("no ledger serves " + start)
		}
	}
}

// DefaultLocation returns where a new ledger for the folder dir belongs: in git's common directory,
// which all worktrees share and no checkout touches, or outside a repository in dir/.record.
func DefaultLocation(dir string) string {
	if worktree, ok := gitdir.Find(dir); ok {
		return filepath.Join(worktree.Common, nameInGit)
	}
	return filepath.Join(dir, folderName)
}

// DefaultActor returns the actor for work in the folder dir: RECORD_ACTOR, else login/worktree in
// a linked git worktree, else the login name.
func DefaultActor(dir string) string {
	if named := os.Getenv("RECORD_ACTOR"); named != "" {
		return named
	}
	login := cmp.Or(os.Getenv("USER"), "unknown")
	if current, err := user.Current(); err == nil {
		// Windows puts the domain and a backslash first.
		login = filepath.Base(current.Username)
	}
	if worktree, ok := gitdir.Find(dir); ok && worktree.Linked() != "" {
		return login + "/" + worktree.Linked()
	}
	return login
}
