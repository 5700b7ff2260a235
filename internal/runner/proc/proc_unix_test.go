//go:build unix

package proc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	Guard()
	m.Run()
}

// bothWays runs a test without a guard, and with one.
func bothWays(t *testing.T, test func(t *testing.T, guarded bool)) {
	t.Run("plain", func(t *testing.T) { test(t, false) })
	t.Run("guarded", func(t *testing.T) { test(t, true) })
}

func shell(script string) []string { return []string{"sh", "-c", script} }

func TestRunReportsHowTheCommandEnded(t *testing.T) {
	bothWays(t, func(t *testing.T, guarded bool) {
		for script, want := range map[string]string{
			"true":       "exited with status 0",
			"exit 7":     "exited with status 7",
			"kill -9 $$": "was killed by SIGKILL",
		} {
			r, err := Run(t.Context(), Command{Guarded: guarded, Args: shell(script)})
			if err != nil || r.String() != want || r.OK() != (script == "true") {
				t.Errorf("%s: %+v, %v; want %q", script, r, err, want)
			}
		}
	})
}

func TestRunConnectsTheStreams(t *testing.T) {
	bothWays(t, func(t *testing.T, guarded bool) {
		var stdout, stderr bytes.Buffer
		r, err := Run(t.Context(), Command{
			Guarded: guarded, Args: shell(`cat; printf "$WORD" >&2`), Env: append(os.Environ(), "WORD=0123456789"),
			Stdin: strings.NewReader("in"), Stdout: &stdout, Stderr: &stderr, Tail: 4,
		})
		if err != nil || stdout.String() != "in" || stderr.String() != "0123456789" || string(r.Stderr) != "6789" || !r.StderrCut {
			t.Fatalf("%+v, %v, stdout %q, stderr %q", r, err, &stdout, &stderr)
		}
	})
}

func TestRunRefusesWhatCannotStart(t *testing.T) {
	bothWays(t, func(t *testing.T, guarded bool) {
		if _, err := Run(t.Context(), Command{Guarded: guarded, Args: []string{"no-such-program-anywhere"}}); !errors.Is(err, exec.ErrNotFound) {
			t.Errorf("unknown program: %v", err)
		}
		if _, err := Run(t.Context(), Command{Guarded: guarded, Args: []string{"./absent"}}); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("absent file: %v", err)
		}
		if _, err := Run(t.Context(), Command{}); err == nil {
			t.Error("an empty command ran")
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := Run(ctx, Command{Guarded: guarded, Args: shell("true")}); !errors.Is(err, context.Canceled) {
			t.Errorf("ended context: %v", err)
		}
	})
}

// runUntilAllAreGone cancels the command at its first byte of output, if asked to. It returns once
// every process that inherited stdout has ended.
func runUntilAllAreGone(t *testing.T, guarded bool, script string, grace time.Duration, cancelIt bool) (Result, string) {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	output := make(chan string)
	go func() {
		if _, err := reader.Read(make([]byte, 1)); err == nil && cancelIt {
			cancel()
		}
		rest, _ := io.ReadAll(reader)
		output <- string(rest)
	}()
	r, err := Run(ctx, Command{Guarded: guarded, Args: shell(script), Stdout: writer, Grace: grace})
	if err != nil {
		t.Fatal(err)
	}
	writer.Close()
	select {
	case rest := <-output:
		return r, rest
	case <-time.After(time.Minute):
		t.Fatal("a process outlived Run")
		return r, ""
	}
}

func TestCancellingAsksTheWholeGroupFirst(t *testing.T) {
	bothWays(t, func(t *testing.T, guarded bool) {
		script := `trap : TERM; (trap 'echo tidied; exit' TERM; echo; while :; do sleep 0.05; done); exit 0`
		r, output := runUntilAllAreGone(t, guarded, script, time.Minute, true)
		if !r.Stopped || r.OK() || r.ExitCode != 0 || output != "tidied\n" {
			t.Fatalf("%+v, output %q", r, output)
		}
	})
}

func TestCancellingKillsWhatIgnoresTheRequest(t *testing.T) {
	bothWays(t, func(t *testing.T, guarded bool) {
		r, _ := runUntilAllAreGone(t, guarded, `trap '' TERM; sleep 120 & echo; wait`, 50*time.Millisecond, true)
		if !r.Stopped || r.Signal != "SIGKILL" || r.ExitCode != 137 {
			t.Fatalf("%+v", r)
		}
	})
}

func TestNothingIsLeftInTheBackground(t *testing.T) {
	bothWays(t, func(t *testing.T, guarded bool) {
		if r, _ := runUntilAllAreGone(t, guarded, `sleep 120 & echo`, 50*time.Millisecond, false); !r.OK() {
			t.Fatalf("%+v", r)
		}
	})
}

func TestWhatTheBackgroundStillWritesIsKept(t *testing.T) {
	bothWays(t, func(t *testing.T, guarded bool) {
		var stdout bytes.Buffer
		r, err := Run(t.Context(), Command{Guarded: guarded, Args: shell(`(sleep 0.2; echo late) &`), Stdout: &stdout, Grace: time.Minute})
		if err != nil || !r.OK() || stdout.String() != "late\n" {
			t.Fatalf("%+v, %v, stdout %q", r, err, &stdout)
		}
	})
}
