// Package graphviz runs the record-graphviz program. Graphviz stays in a process of its own
// because loading it is slow, and because a layout cannot be stopped from inside.
package graphviz

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Program is the name of the program.
const Program = "record-graphviz"

// ErrMissing says that the program is not installed.
var ErrMissing = errors.New(Program + " is neither beside this program nor on PATH")

// Find returns the program that lies beside the running one, or else on PATH.
func Find() (string, error) {
	if self, err := os.Executable(); err == nil {
		if resolved, err := filepath.EvalSymlinks(self); err == nil {
			self = resolved
		}
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), Program)); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath(Program)
	if err != nil {
		return "", ErrMissing
	}
	return path, nil
}

// Layout returns the layout of a DOT graph in Graphviz's "plain" format.
func Layout(ctx context.Context, dot []byte, limit time.Duration) ([]byte, error) {
	path, err := Find()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%s did not finish in %s", Program, limit))
	defer cancel()

	// go-graphviz keeps compiled machine code in the temp folder, runs whatever it finds there, and
	// panics if the file is cut short. So it gets a folder that only this user can write.
	cache, err := cacheFolder()
	if err == nil {
		plain, err := run(ctx, path, cache, dot)
		if !errors.Is(err, errPanicked) {
			return plain, err
		}
		_ = os.RemoveAll(cache)
	}
	scratch, err := os.MkdirTemp("", Program)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	return run(ctx, path, scratch, dot)
}

func cacheFolder() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir = filepath.Join(dir, "record", "graphviz")
	return dir, os.MkdirAll(dir, 0o700)
}

var errPanicked = errors.New(Program + " crashed")

func run(ctx context.Context, path, temp string, dot []byte) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, path, "-Tplain")
	cmd.Env = append(os.Environ(), "TMPDIR="+temp, "TMP="+temp, "TEMP="+temp)
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(dot), &stderr, time.Second
	plain, err := cmd.Output()
	complaint, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
	switch {
	case err == nil:
		return plain, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case strings.HasPrefix(complaint, "panic:"):
		return nil, fmt.Errorf("%w: %.200q", errPanicked, complaint)
	}
	return nil, fmt.Errorf("%s failed (%w): %.200q", Program, err, complaint)
}
