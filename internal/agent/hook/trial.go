package hook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/record/record/internal/workspace/git"
	"github.com/record/record/ledger"
)

const (
	trialFile   = "sample.txt"
	trialHolder = "sample-holder"
	trialLimit  = 30 * time.Second
)

// Try runs a command as the runtime would, on a sample edit into another actor's scope, and checks
// the answer. It does so in a throwaway repository, so that no real ledger gets a sample event.
func (r Runtime) Try(ctx context.Context, command string) error {
	ctx, cancel := context.WithTimeout(ctx, trialLimit)
	defer cancel()
	dir, err := os.MkdirTemp("", "record-hook-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	t := trial{r, dir, command}
	if err := t.stage(ctx); err != nil {
		return fmt.Errorf("making the sample: %w", err)
	}
	if strings.Contains(command, " --pause") {
		if err := t.expect(ctx, r.before, true, trialHolder); err != nil {
			return err
		}
	}
	if err := t.expect(ctx, cmp.Or(r.after, r.before), false, trialHolder); err != nil || r.IsGit() {
		return err
	}
	return t.expect(ctx, sessionStart, false, "record scope declare")
}

type trial struct {
	Runtime
	dir, command string
}

func (t trial) stage(ctx context.Context) error {
	l, err := ledger.Init(ctx, filepath.Join(t.dir, ".record"), ledger.Settings{}, ledger.Options{Actor: trialHolder})
	if err != nil {
		return err
	}
	_, err = l.DeclareScope(ctx, ledger.DeclareScopeRequest{Paths: []string{trialFile}, What: "a sample"})
	if err = errors.Join(err, l.Close(), os.WriteFile(filepath.Join(t.dir, trialFile), nil, 0o666)); err != nil {
		return err
	}
	sample := git.Runner{Dir: t.dir, Unset: []string{"GIT_"}}
	if _, err = sample.Run(ctx, "init", "--quiet", "--template="); err == nil {
		_, err = sample.Run(ctx, "add", "--force", trialFile)
	}
	return err
}

func (t trial) process(ctx context.Context, args ...string) *exec.Cmd {
	process := exec.CommandContext(ctx, args[0], args[1:]...)
	process.Dir, process.WaitDelay = t.dir, time.Second
	process.Env = slices.DeleteFunc(process.Environ(), func(v string) bool { return strings.HasPrefix(v, "RECORD_") || strings.HasPrefix(v, "GIT_") })
	return process
}

func (t trial) sample(event string) []byte {
	in := input{Event: event, Session: "trial", Dir: t.dir}
	if len(t.editors) > 0 {
		in.Tool = t.editors[0]
	}
	if in.Tool == "apply_patch" {
		in.Args.Command = "*** Begin Patch\n*** Delete File: " + trialFile + "\n*** End Patch\n"
	} else {
		in.Args.File = filepath.Join(t.dir, trialFile)
	}
	encoded, _ := json.Marshal(in)
	return encoded
}

// expect runs the command on an event, and wants a denial or a note with some words in it.
func (t trial) expect(ctx context.Context, event string, denied bool, words string) error {
	process := t.process(ctx, "sh", "-c", t.command)
	if process.Err != nil && runtime.GOOS == "windows" {
		args, _, _ := strings.Cut(t.command[strings.LastIndex(t.command, " hook run "):], "||")
		process = t.process(ctx, append([]string{t.programIn(t.command)}, strings.Fields(args)...)...)
	}
	var stdout, stderr bytes.Buffer
	process.Stdin, process.Stdout, process.Stderr = bytes.NewReader(t.sample(event)), &stdout, &stderr
	err := process.Run()

	said, wasDenied := stderr.String(), err != nil
	if !t.IsGit() {
		var out output
		err = errors.Join(err, json.Unmarshal(stdout.Bytes(), &out))
		said, wasDenied = out.Reason+out.Specific.Reason+out.Specific.Context, cmp.Or(out.Decision, out.Specific.Decision) == "deny"
	}
	if wasDenied != denied || !strings.Contains(said, words) || err != nil && !t.IsGit() {
		return fmt.Errorf("on a sample %s it gave %.200q, with %.300q on stderr", cmp.Or(event, "commit"), stdout.Bytes(), stderr.Bytes())
	}
	return nil
}
