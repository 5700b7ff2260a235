//go:build amd64 || arm64

package faulttest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// lockNeedsOtherMode applies the rule of NFS, where flock is a lock on all of a file's bytes: an exclusive one needs
// a descriptor that can write, and a shared one a descriptor that can read.
func lockNeedsOtherMode(fdinfo string, how uint64) bool {
	text, _ := os.ReadFile(fdinfo)
	_, field, _ := strings.Cut(string(text), "flags:")
	var flags int
	if _, err := fmt.Sscanf(field, "%o", &flags); err != nil {
		return true
	}
	mode := flags & unix.O_ACCMODE
	return (how&unix.LOCK_EX != 0 && mode == unix.O_RDONLY) || (how&unix.LOCK_SH != 0 && mode == unix.O_WRONLY)
}

// onNFS runs a command, and notes the files that it locked or was refused a lock on.
func onNFS(t *testing.T, dir string, readOnly bool, locks map[string]bool, args ...string) *process {
	p := record(dir, args...)
	p.Env = append(p.Env, "RECORD_CACHE="+filepath.Join(dir, "cache"))
	supervise(t, p, func(c call) unix.Errno {
		switch {
		case c.badMode:
			locks["refused"] = true
			return unix.EBADF
		case c.name == "lock":
			locks[strings.TrimPrefix(c.path, dir+"/")] = true
		case readOnly && c.changes:
			return unix.EACCES
		}
		return proceed
	})
	return p
}

func TestEveryLockIsOneThatNFSGrants(t *testing.T) {
	dir, locks := clone(t, scenario{}.template(t)), map[string]bool{}
	for _, args := range [][]string{submitArgs, redactArgs, {"checkpoint"}, {"verify", "--since-last"}, {"doctor"}, {"copy", "ledger", "backup"}} {
		if p := onNFS(t, dir, false, locks, args...); !p.ProcessState.Success() || locks["refused"] {
			t.Fatalf("%s, with a lock refused: %v\n%s%s", args[0], locks["refused"], &p.stdout, &p.stderr)
		}
	}
	for _, lock := range []string{"ledger/lock", "ledger/index.lock", "ledger/objects/packs/lock", "backup/lock"} {
		if !locks[lock] {
			t.Errorf("%s is not among the locks that were seen: %v", lock, locks)
		}
	}
}

// A torn tail makes a reader take the lock, as a write in progress does.
func TestAUserWhoMayNotWriteCanReadOnNFS(t *testing.T) {
	dir, locks := clone(t, scenario{prepare: tearTail}.template(t)), map[string]bool{}
	for _, args := range [][]string{{"verify"}, {"cat", "a4"}, {"doctor"}} {
		if p := onNFS(t, dir, true, locks, args...); !p.ProcessState.Success() || !locks["ledger/lock"] || !locks["ledger/index.lock"] {
			t.Errorf("%s, with the locks %v:\n%s%s", args[0], locks, &p.stdout, &p.stderr)
		}
	}
	p := onNFS(t, dir, true, locks, "need", "post", "--kind", "count", "--subject", "lines")
	if p.ProcessState.ExitCode() != 5 || !locks["refused"] || !strings.Contains(p.stderr.String(), "permission denied") {
		t.Errorf("a write, with the locks %v: %s\n%s", locks, p.ProcessState, &p.stderr)
	}
}
