// Package git runs git. Nothing else in the program does.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// A Runner says where git runs, and with what. The zero Runner runs it in the working folder.
type Runner struct {
	Dir   string
	Unset []string // how the environment's entries that git must not see start, as in "GIT_DIR="
	Input []string // for stdin, each ended by NUL
}

// Run returns what git prints, less the last line feed.
func (r Runner) Run(ctx context.Context, args ...string) (string, error) {
	out, err := r.Output(ctx, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Output returns exactly what git prints.
func (r Runner) Output(ctx context.Context, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = r.Dir
	command.Env = slices.DeleteFunc(command.Environ(), func(entry string) bool {
		return slices.ContainsFunc(r.Unset, func(start string) bool { return strings.HasPrefix(entry, start) })
	})
	if r.Input != nil {
		command.Stdin = strings.NewReader(strings.Join(r.Input, "\x00") + "\x00")
	}
	out, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git failed in %s: %w: %s", cmp.Or(r.Dir, "."), err, bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}

// Fields is Run for a command that prints fields ended by NUL.
func (r Runner) Fields(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.Run(ctx, args...)
	fields := strings.Split(out, "\x00")
	return fields[:len(fields)-1], err
}

// SaidNo tells exit code 1, by which git's queries say no or find nothing, from a failure.
func SaidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}
