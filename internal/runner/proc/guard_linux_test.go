package proc

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// This family ignores SIGTERM, and one of it has left the group, the session and its parent.
const stubborn = `trap '' TERM; (setsid sh -c 'echo; exec sleep 600' &); sleep 600 & wait`

// The pipe that the family writes to ends only when all of it has.
func TestKillingTheParentEndsEveryDescendant(t *testing.T) {
	if os.Getenv("BE_THE_PARENT") != "" {
		_, err := Run(context.Background(), Command{Args: shell(stubborn), Stdout: os.Stdout, Grace: time.Hour, Guarded: true})
		fmt.Println(err)
		return
	}
	for name, sign := range map[string]int{"the parent": 1, "its whole group": -1} {
		parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		parent.Env, parent.SysProcAttr = append(os.Environ(), "BE_THE_PARENT=1"), &syscall.SysProcAttr{Setpgid: true}
		output, err := parent.StdoutPipe()
		if err == nil {
			err = parent.Start()
		}
		if err != nil {
			t.Fatal(err)
		}
		if line, _ := bufio.NewReader(output).ReadString('\n'); line != "\n" {
			t.Fatalf("the family did not start: %q", line)
		}
		if err := syscall.Kill(sign*parent.Process.Pid, syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
		_ = output.(*os.File).SetReadDeadline(time.Now().Add(time.Minute))
		if _, err := io.ReadAll(output); err != nil {
			t.Errorf("a process outlived the killing of %s: %v", name, err)
		}
		_ = parent.Wait()
	}
}

func TestAGuardReachesWhatLeftTheGroup(t *testing.T) {
	if r, _ := runUntilAllAreGone(t, true, stubborn, 50*time.Millisecond, true); !r.Stopped || r.Signal != "SIGKILL" {
		t.Errorf("cancelled: %+v", r)
	}
	if r, _ := runUntilAllAreGone(t, true, `setsid sleep 600 2>/dev/null & echo`, 50*time.Millisecond, false); !r.OK() {
		t.Errorf("left behind: %+v", r)
	}
}
