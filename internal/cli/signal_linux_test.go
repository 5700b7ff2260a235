package cli_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/storage/filelock"
	"github.com/record/record/ledger"
)

// A stuckScene is a workspace in which a command waits for ever, or as good as.
type stuckScene struct {
	*testing.T
	dir    string
	ledger *ledgertest.Ledger
	pid    int
}

func (s *stuckScene) proc(pattern string) []string {
	paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/%s", s.pid, pattern))
	return paths
}

// inCall reports whether a thread is in a system call, whose arguments start as given.
func inCall(number int, arguments string) func(*stuckScene) bool {
	return func(s *stuckScene) bool {
		in := func() bool {
			return slices.ContainsFunc(s.proc("task/*/syscall"), func(path string) bool {
				text, _ := os.ReadFile(path)
				return bytes.HasPrefix(text, fmt.Appendf(nil, "%d %s", number, arguments))
			})
		}
		for range 5 { // a call that does not wait is over by then
			if time.Sleep(10 * time.Millisecond); !in() {
				return false
			}
		}
		return true
	}
}

func hasOpen(name string) func(*stuckScene) bool {
	return func(s *stuckScene) bool {
		return slices.ContainsFunc(s.proc("fd/*"), func(link string) bool {
			path, _ := os.Readlink(link)
			return filepath.Base(path) == name
		})
	}
}

var (
	readsStdin  = inCall(syscall.SYS_READ, "0x0 ")
	fillsStdout = inCall(syscall.SYS_WRITE, "0x1 ")
	opensPipe   = inCall(syscall.SYS_OPENAT, "")
	awaitsLock  = inCall(syscall.SYS_FLOCK, "")
)

func holdLock(name string) func(*stuckScene) {
	return func(s *stuckScene) {
		unlock, err := filelock.Acquire(s.Context(), filepath.Join(s.ledger.Location(), name), time.Minute)
		ledgertest.Check(s, err)
		s.Cleanup(func() { _ = unlock() })
	}
}

func holdPipe(s *stuckScene) {
	f, err := os.OpenFile(filepath.Join(s.dir, "pipe"), os.O_RDWR, 0)
	ledgertest.Check(s, err)
	s.Cleanup(func() { _ = f.Close() })
}

func makeHuge(s *stuckScene) {
	ledgertest.Check(s, os.MkdirAll(filepath.Join(s.dir, "data"), 0o777))
	huge := filepath.Join(s.dir, "data", "huge")
	ledgertest.Check(s, os.WriteFile(huge, nil, 0o666))
	ledgertest.Check(s, os.Truncate(huge, 1<<40)) // all of it is a hole
	ledgertest.Check(s, os.WriteFile(filepath.Join(s.dir, "sums"), []byte(strings.Repeat("0", 64)+"  data/huge\n"), 0o666))
}

func addLarge(s *stuckScene) {
	_, err := s.ledger.Add(s.Context(), ledger.AddRequest{Subject: "large", Files: []ledger.File{{Text: strings.Repeat("x", 1<<20)}}})
	ledgertest.Check(s, err)
}

func prove(s *stuckScene) {
	signed, err := s.record("checkpoint --json").Output()
	ledgertest.Check(s, err)
	var checkpoint ledger.Checkpoint
	ledgertest.Check(s, json.Unmarshal(signed, &checkpoint))
	ledgertest.Check(s, os.WriteFile(filepath.Join(s.dir, "key"), []byte(checkpoint.PublicKey), 0o666))
	ledgertest.Check(s, s.record("prove 1 -o proof").Run())
}

func (s *stuckScene) record(line string) *exec.Cmd {
	// The limit only keeps a command that ignores the signal from holding up the other tests.
	ctx, stop := context.WithTimeout(s.Context(), time.Minute)
	s.Cleanup(stop)
	command := exec.CommandContext(ctx, "record", strings.Fields(line)...)
	command.Dir = s.dir
	command.Env = append(os.Environ(), "RECORD_LEDGER="+s.ledger.Location(), "RECORD_WORKSPACE="+s.dir, "RECORD_ACTOR=ana", "RECORD_LOCK_WAIT=1h",
		"RECORD_CONFIG="+filepath.Join(s.dir, ".config"), "RECORD_CACHE="+filepath.Join(s.dir, ".cache"), "XDG_CACHE_HOME="+s.dir, "PATH="+s.dir+":"+os.Getenv("PATH"))
	return command
}

// slowGraphviz stands in for a layout that takes long.
func slowGraphviz(s *stuckScene) {
	s.ledger.Fulfil(s.ledger.Take(s.ledger.Post("words")), "412")
	ledgertest.Check(s, os.WriteFile(filepath.Join(s.dir, "record-graphviz"), []byte("#!/bin/sh\n: >laying-out\nexec sleep 60\n"), 0o777))
}

func laysOut(s *stuckScene) bool {
	_, err := os.Stat(filepath.Join(s.dir, "laying-out"))
	return err == nil
}

func newStuckScene(t *testing.T) *stuckScene {
	s := &stuckScene{T: t, dir: t.TempDir(), ledger: ledgertest.New(t)}
	ledgertest.Check(t, syscall.Mkfifo(filepath.Join(s.dir, "pipe"), 0o666))
	return s
}

// The ways to end.
const (
	windsUp = "exit 5, with the error as JSON"
	fails   = "exit 5"
	quits   = "exit 0"
)

func TestEveryKindOfWaitEndsAtTheFirstSignal(t *testing.T) {
	for i, c := range []struct {
		command string
		prepare func(*stuckScene)
		stuck   func(*stuckScene) bool
		want    string
	}{
		{"add - --for x --json", nil, readsStdin, windsUp},
		{"manifest check - --json", nil, readsStdin, windsUp},
		{"agree propose --with bo -f - --json", nil, readsStdin, windsUp},
		{"verify --proof proof --trust key - --json", prove, readsStdin, windsUp},
		{"call need.post -", nil, readsStdin, windsUp},
		{"mcp", nil, readsStdin, quits},
		{"hook run claude", nil, readsStdin, quits},

		{"add pipe --for x --json", nil, opensPipe, windsUp},
		{"add pipe --for silent --json", holdPipe, hasOpen("pipe"), windsUp},
		{"manifest check pipe --json", nil, opensPipe, windsUp},
		{"agree propose --with bo -f pipe --json", holdPipe, hasOpen("pipe"), windsUp},
		{"verify --checkpoint pipe --trust key", nil, opensPipe, fails},
		{"cat a4", addLarge, fillsStdout, fails},

		{"need post --kind count --subject x --json", holdLock("lock"), awaitsLock, windsUp},
		{"status --json", holdLock("index.lock"), awaitsLock, windsUp},
		{"verify --json", func(s *stuckScene) { ledgertest.Check(s, s.record("status").Run()); holdLock("index.lock")(s) }, awaitsLock, windsUp},
		{"work -- true", func(s *stuckScene) { s.ledger.Post("words"); holdLock("lock")(s) }, awaitsLock, fails},

		{"manifest create data -o made --json", makeHuge, hasOpen("huge"), windsUp},
		{"manifest check sums --json", makeHuge, hasOpen("huge"), windsUp},
		{"add --ref data/huge --for x --json", makeHuge, hasOpen("huge"), windsUp},
		{"run --ref data/huge --json -- true", makeHuge, hasOpen("huge"), windsUp},
		{"lineage --engine graphviz -o picture.svg", slowGraphviz, laysOut, fails},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			s := newStuckScene(t)
			if c.prepare != nil {
				c.prepare(s)
			}
			tip := len(s.ledger.Lines())
			signal := []syscall.Signal{syscall.SIGINT, syscall.SIGTERM}[i%2]
			exit, answer, complaint := s.interrupt(c.command, c.stuck, signal)
			got := fmt.Sprint("exit ", exit)
			if strings.Contains(answer, `"code":"cancelled"`) {
				got += ", with the error as JSON"
			}
			if got != c.want || (exit == 5) != strings.Contains(complaint, "(cancelled)") {
				t.Errorf("%v gave %s, and %q; want %s", signal, got, complaint, c.want)
			}
			left, _ := filepath.Glob(filepath.Join(s.ledger.Location(), "objects", durable.TempPrefix+"*"))
			if events := len(s.ledger.Lines()); events != tip || len(left) > 0 {
				t.Errorf("the ledger went from %d events to %d, and has the leftovers %v", tip, events, left)
			}
		})
	}
}

func TestAWriteThatWasMadeStaysASuccessIfASignalEndsTheWaitForTheIndex(t *testing.T) {
	t.Parallel()
	s, fed := newStuckScene(t), false
	exit, answer, complaint := s.interrupt("add pipe --for x --json", func(s *stuckScene) bool {
		if !fed && opensPipe(s) { // it has opened the index by then
			holdLock("index.lock")(s)
			ledgertest.Check(t, os.WriteFile(filepath.Join(s.dir, "pipe"), []byte("412"), 0o666))
			fed = true
		}
		return fed && awaitsLock(s)
	}, syscall.SIGINT)
	if exit != 0 || !strings.Contains(answer, `"a4"`) {
		t.Errorf("it gave the exit code %d, %q and %q", exit, answer, complaint)
	}
}

// interrupt starts a command between pipes that nobody uses, and sends it one signal once it is stuck.
func (s *stuckScene) interrupt(line string, stuck func(*stuckScene) bool, signal syscall.Signal) (exit int, answer, complaint string) {
	command := s.record(line)
	var stderr bytes.Buffer
	stdout, toStdout, err := os.Pipe()
	ledgertest.Check(s, err)
	defer stdout.Close()
	command.Stdout, command.Stderr = toStdout, &stderr
	_, err = command.StdinPipe()
	ledgertest.Check(s, errors.Join(err, command.Start(), toStdout.Close()))
	s.pid = command.Process.Pid
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	for !stuck(s) {
		select {
		case err := <-ended:
			s.Fatalf("it ended before the signal: %v\n%s", err, &stderr)
		case <-time.After(10 * time.Millisecond):
		}
	}
	ledgertest.Check(s, command.Process.Signal(signal))
	s.Logf("it ended with: %v", <-ended)
	printed, err := io.ReadAll(stdout)
	ledgertest.Check(s, err)
	return command.ProcessState.ExitCode(), string(printed), stderr.String()
}
