//go:build unix

package cli_test

import (
	"os/exec"
	"syscall"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
)

func TestOneSignalEndsAWaitForStdin(t *testing.T) {
	l := ledgertest.New(t)
	add := exec.CommandContext(t.Context(), "record", "add", "-", "--for", "a stream", "--ledger", l.Location())
	stdin, err := add.StdinPipe()
	ledgertest.Check(t, err)
	ledgertest.Check(t, add.Start())
	// This is more than a pipe holds, so the command is reading by the time that it is all written.
	_, err = stdin.Write(make([]byte, 2<<20))
	ledgertest.Check(t, err)
	ledgertest.Check(t, add.Process.Signal(syscall.SIGTERM))
	if err := add.Wait(); add.ProcessState.ExitCode() != 5 || l.Audit().Events != 1 {
		t.Errorf("it ended with %v, and left %d events", err, l.Audit().Events)
	}
}
