//go:build amd64 || arm64

package faulttest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/record/record/internal/dev/ledgertest"
)

// A mishap answers one of the calls that it can strike, and if it lasts, each later one.
type mishap struct {
	name    string
	strikes func(call) bool
	answer  unix.Errno
	lasts   bool
}

var mishaps = []mishap{
	// A kill before a call that changes nothing leaves what a kill before the next call does.
	{"kill", func(c call) bool { return c.changes || c.grows || c.name == "lock" }, kill, false},
	{"error", func(call) bool { return true }, unix.EIO, false},
	{"dead-disk", func(c call) bool { return c.changes || c.grows }, unix.EIO, true},
	{"full-disk", func(c call) bool { return c.grows }, unix.ENOSPC, true},
}

func TestEachFileSystemCallFailsOrKills(t *testing.T) {
	for _, s := range scenarios {
		template := s.template(t)
		for _, m := range mishaps {
			t.Run(s.name+"/"+m.name, func(t *testing.T) {
				t.Parallel()
				calls := strike(t, s, m, template, -1)
				step := scale(max(calls/3, 1), 1)
				if s.name == "submit" && m.name == "kill" {
					step = 1
				}
				for at := step / 2; at < calls; at += step {
					t.Run(fmt.Sprint(at), func(t *testing.T) { strike(t, s, m, template, at) })
				}
				t.Logf("%d calls", calls)
			})
		}
	}
}

// strike lets a mishap happen at one of the calls that it can strike, and counts those.
func strike(t *testing.T, s scenario, m mishap, template string, at int) (calls int) {
	dir := clone(t, template)
	p := record(dir, s.args...)
	var struck call
	supervise(t, p, func(c call) unix.Errno {
		if !m.strikes(c) || (c.name == "stat" && c.path == dir) { // os/exec looks at the working folder
			return proceed
		}
		if calls++; calls-1 == at {
			struck = c
		} else if struck.name == "" || !m.lasts {
			return proceed
		}
		return m.answer
	})
	exit, complaint := p.ProcessState.ExitCode(), p.stderr.String()
	defer func() {
		if t.Failed() {
			t.Logf("at %s: exit %d\n%s%s", struck, exit, &p.stdout, complaint)
		}
	}()
	switch {
	case strings.Contains(complaint, "goroutine "):
		t.Error("it panicked")
	case exit == 0, exit == -1 && m.answer == kill:
	case at < 0:
		t.Fatal("it failed with no mishap")
	case m.answer == unix.ENOSPC && (exit != 5 || !strings.Contains(complaint, "(disk-full)")):
		t.Error("a full disk must give exit 5 and disk-full")
	case exit != 5 && !excused(s, struck, exit):
		t.Error("a failing disk must give exit 5")
	}
	s.check(t, dir, exit == 0 || (exit == -1 && p.stdout.Len() > 0))
	return calls
}

// excused allows for an input that cannot be read, and for the audit that ends a repair.
func excused(s scenario, struck call, exit int) bool {
	input := strings.HasSuffix(struck.path, ".txt") || (struck.name == "stat" && filepath.Base(struck.path) == "chain")
	return (exit == 2 && input) || (exit == 1 && s.name == "repair")
}

// A limit on the size of files makes a real write stop part of the way.
func TestShortWritesAreTakenBack(t *testing.T) {
	template := scenarios[0].template(t)
	info, err := os.Stat(filepath.Join(template, segment))
	ledgertest.Check(t, err)
	for room := 1; room < 1100; room += scale(270, 7) {
		dir := clone(t, template)
		p := record(dir, submitArgs...)
		p.Env = append(p.Env, fmt.Sprint(sizeVariable, "=", info.Size()+int64(room)))
		if _ = p.Run(); p.ProcessState.ExitCode() != 5 || !strings.Contains(p.stderr.String(), "(disk-full)") {
			t.Fatalf("with room for %d bytes: %s\n%s", room, p.ProcessState, &p.stderr)
		}
		if after, err := os.Stat(filepath.Join(dir, segment)); err != nil || after.Size() != info.Size() {
			t.Fatalf("with room for %d bytes, some stayed in the chain", room)
		}
		checkSubmit(t, dir, false)
	}
}

const sizeVariable = "RECORD_TEST_FILE_SIZE"

func init() {
	var limit uint64
	if _, err := fmt.Sscan(os.Getenv(sizeVariable), &limit); err == nil {
		_ = unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: limit, Max: limit})
	}
}

func TestReadOnlyMediaAndAFullDiskCanBeRead(t *testing.T) {
	template := scenario{prepare: tearTail}.template(t)
	for _, m := range []mishap{
		{"it is read-only", func(c call) bool { return c.changes }, unix.EROFS, true},
		{"it is full", func(c call) bool { return c.grows && c.name != "sync" }, unix.ENOSPC, true},
	} {
		for _, missing := range []string{"nothing", "durable", "index", "index.lock", "lock"} {
			dir := clone(t, template)
			ledgertest.Check(t, os.RemoveAll(filepath.Join(dir, "ledger", missing)))
			for _, args := range [][]string{{"verify"}, {"cat", "a4"}, {"copy", "ledger", t.TempDir()}}[:scale(2, 3)] {
				p := record(dir, args...)
				supervise(t, p, func(c call) unix.Errno {
					if m.strikes(c) {
						return m.answer
					}
					return proceed
				})
				if !p.ProcessState.Success() {
					t.Errorf("%s fails when %s and %s is missing:\n%s%s", args[0], m.name, missing, &p.stdout, &p.stderr)
				}
			}
		}
	}
}

func TestDoctorNamesAFullDisk(t *testing.T) {
	p := record(clone(t, scenario{}.template(t)), "doctor")
	supervise(t, p, func(c call) unix.Errno {
		if c.grows {
			return unix.ENOSPC
		}
		return proceed
	})
	if p.ProcessState.ExitCode() != 1 || !strings.Contains(p.stdout.String(), "fix: make room") {
		t.Errorf("%s\n%s%s", p.ProcessState, &p.stdout, &p.stderr)
	}
}

// The writer is paused with its change written but not synced, and holds the lock.
func TestAStuckWriterIsNamedAndDoesNotStopAnAudit(t *testing.T) {
	dir := clone(t, scenario{}.template(t))
	writer, paused := record(dir, submitArgs...), false
	supervise(t, writer, func(c call) unix.Errno {
		if c.name != "sync" || c.path != filepath.Join(dir, segment) || paused {
			return proceed
		}
		paused = true
		holder := fmt.Sprintf("process %d ", writer.Process.Pid)
		for _, want := range []struct {
			command, text string
			exit          int
		}{{"add one.txt --for later", holder, 5}, {"doctor", holder, 1}, {"verify", "ok: 6 events", 0}, {"cat a4", secret, 0}} {
			p := record(dir, strings.Fields(want.command)...)
			p.Env = append(p.Env, "RECORD_LOCK_WAIT=100ms")
			if err := p.Run(); p.ProcessState.ExitCode() != want.exit || !strings.Contains(p.stdout.String()+p.stderr.String(), want.text) {
				t.Errorf("%s: %v\n%s%s", want.command, err, &p.stdout, &p.stderr)
			}
		}
		return proceed
	})
	if !paused || !writer.ProcessState.Success() {
		t.Fatalf("paused: %v, %s", paused, writer.ProcessState)
	}
	checkSubmit(t, dir, true)
}
