package cli

import (
	"os"
	"os/exec"
	"testing"

	"github.com/record/record/internal/dev/testenv"
)

// RunBash runs a script that stops at its first failure, as ana and with a home of its own. It is
// exported for the tests outside the package.
func RunBash(t *testing.T, dir, script string, env ...string) (string, error) {
	t.Helper()
	testenv.Program(t, "jq")
	home := t.TempDir()
	shell := exec.Command(testenv.Program(t, "bash"), "-euo", "pipefail", "-c", script)
	shell.Dir = dir
	shell.Env = append(os.Environ(), "REPO="+testenv.Root(), "HOME="+home, "RECORD_CONFIG="+home, "RECORD_CACHE="+home, "RECORD_LEDGER=", "RECORD_ACTOR=ana",
		"GIT_AUTHOR_NAME=ana", "GIT_AUTHOR_EMAIL=ana@example.org", "GIT_COMMITTER_NAME=ana", "GIT_COMMITTER_EMAIL=ana@example.org")
	shell.Env = append(shell.Env, env...)
	out, err := shell.CombinedOutput()
	return string(out), err
}
