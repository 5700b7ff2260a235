package cli_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
)

func TestAKilledWorkerLeavesNoProcessAndNoFile(t *testing.T) {
	l := ledgertest.New(t)
	l.Post("words")
	pipe, scratch := filepath.Join(t.TempDir(), "pipe"), t.TempDir()
	ledgertest.Check(t, syscall.Mkfifo(pipe, 0o600))
	worker := exec.Command("record", "work", "--ledger", l.Location(), "--", "sh", "-c",
		`exec >"$0"; trap '' TERM; (setsid sh -c 'echo; exec sleep 600' &); sleep 600 & wait`, pipe)
	worker.Env = append(os.Environ(), "TMPDIR="+scratch, "RECORD_CONFIG="+t.TempDir())
	ledgertest.Check(t, worker.Start())
	family, err := os.Open(pipe)
	ledgertest.Check(t, err)
	defer family.Close()
	_, err = bufio.NewReader(family).ReadString('\n')
	ledgertest.Check(t, err)

	tasks := filepath.Join(scratch, "record-work-*")
	if made, _ := filepath.Glob(tasks); len(made) != 1 {
		t.Errorf("the job's folders are %q", made)
	}
	ledgertest.Check(t, worker.Process.Kill())
	_ = worker.Wait()
	ledgertest.Check(t, family.SetReadDeadline(time.Now().Add(time.Minute)))
	if _, err := io.ReadAll(family); err != nil {
		t.Errorf("a process still has the pipe open: %v", err)
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if left, _ := filepath.Glob(tasks); len(left) == 0 {
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("%s is left behind", left)
		}
	}
}
