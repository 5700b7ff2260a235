package op

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"

	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/workspace/gitdir"
)

const nameInGit = "record"

func noLedger(what string) error {
	return &apierr.Error{Class: apierr.BadInput, Code: "no-ledger", Message: what + "; make one with record init, or name one with --ledger or RECORD_LEDGER"}
}

// Find is described at ledger.Find.
func Find(dir string) (string, error) {
	if named := os.Getenv("RECORD_LEDGER"); named != "" {
		return named, nil
	}
	start, err := gitdir.Real(dir)
	if err != nil {
		return "", AsError(err)
	}
	for at := start; ; at = filepath.Dir(at) {
		if found := filepath.Join(at, folder.InProject); folder.HasChain(found) {
			return found, nil
		}
		if folder.HasExcerpt(at) {
			return at, nil
		}
		common, isRoot := gitdir.CommonAt(at)
		if found := filepath.Join(common, nameInGit); isRoot && folder.HasChain(found) {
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
	if common, ok := gitdir.Common(dir); ok {
		return filepath.Join(common, nameInGit)
	}
	return filepath.Join(dir, folder.InProject)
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
	return inWorktree(login, dir)
}

func inWorktree(name, dir string) string {
	if worktree, ok := gitdir.Find(dir); ok && worktree.Linked() != "" {
		return name + "/" + worktree.Linked()
	}
	return name
}
