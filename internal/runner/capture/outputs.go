package capture

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/record/record/internal/runner/proc"
	"github.com/record/record/ledger"
)

// finish records how the command ended: its outputs, or else a failure.
func (r *run) finish(ctx context.Context, ended proc.Result, runErr error, took time.Duration) (err error) {
	r.result.ExitCode = ended.ExitCode
	req := ledger.SubmitRequest{Need: r.Need, Token: r.Token, Cost: r.Cost, Attrs: map[string]string{
		"command": r.result.Command, "exit_status": strconv.Itoa(ended.ExitCode), "duration": took.Round(time.Millisecond).String(),
	}}
	if r.git != nil {
		r.result.GitCommit = r.git.Commit
		req.Attrs["git_commit"], req.Attrs["git_dirty"] = r.git.Commit, strconv.FormatBool(r.git.Dirty)
	}
	for _, input := range r.result.Inputs {
		req.Parents = append(req.Parents, input.ID)
	}

	switch {
	case runErr != nil:
		// The error names the program, so it goes with the output, which can be erased.
		r.result.Failure, r.result.ExitCode, req.Attrs["exit_status"] = "the command could not be run", cannotRun, strconv.Itoa(cannotRun)
		ended.Stderr = fmt.Appendln(ended.Stderr, runErr)
		r.Warn("%v", runErr)
	case !ended.OK():
		r.result.Failure = "the command " + ended.String()
	default:
		if err = r.submitOutputs(ctx, req); len(r.result.Artifacts) > 0 {
			return err
		}
		r.result.Failure = err.Error()
	}
	req.Failed, req.Type = r.result.Failure, "stderr"
	req.Files = []ledger.File{{Name: "stderr.txt", Reader: bytes.NewReader(ended.Stderr)}}
	if ended.StderrCut {
		req.Attrs["stderr_cut"] = "true"
	}
	// An interrupted run is recorded too.
	ctx = context.WithoutCancel(ctx)
	if r.result.Submission, err = r.ledger.Submit(ctx, req); ledger.Code(err) == "redacted" {
		req.Files, req.Type = nil, "" // the same stderr was redacted before, and the reason stands for it
		r.result.Submission, err = r.ledger.Submit(ctx, req)
	}
	return err
}

// cannotRun is the status that a shell gives to a program that it found and could not start.
const cannotRun = 126

func (r *run) submitOutputs(ctx context.Context, req ledger.SubmitRequest) error {
	paths, err := r.findOutputs()
	if err != nil {
		return err
	}
	written := map[string]bool{}
	for _, path := range paths {
		req.Files = append(req.Files, ledger.File{Name: r.label(path), Path: path})
		written[r.absolute(path)] = true
	}
	for _, path := range r.inputs {
		if !written[r.absolute(path)] && !r.before.untouched(path) {
			r.Warn("the input %s changed during the run; its bytes from before are the ones on record", path)
		}
	}
	if r.result.Outputs = req.Files; len(paths) == 0 {
		req.Files = []ledger.File{{Name: "status.txt", Text: "the command exited with status 0\n"}}
	}
	req.Type, req.Partial = r.Type, r.Partial
	if r.result.Submission, err = r.ledger.Submit(ctx, req); err != nil && len(r.result.Artifacts) == 0 {
		return fmt.Errorf("the outputs could not be recorded: %w", err)
	}
	return err
}

// findOutputs leaves out files that the command did not write, since they would pass for results of
// inputs that they were never made from.
func (r *run) findOutputs() (paths []string, err error) {
	for _, pattern := range r.Out {
		files, err := r.finder.find(pattern)
		if err != nil {
			return nil, fmt.Errorf("the outputs could not be read: %w", err)
		}
		found := len(files)
		switch files = slices.DeleteFunc(files, r.stale); {
		case found == 0:
			return nil, fmt.Errorf("the command did not write %s", r.label(pattern))
		case len(files) == 0:
			return nil, fmt.Errorf("the command left %s as it was; if that is expected, add --unchanged-ok", r.label(pattern))
		case len(files) < found:
			r.Warn("--out %s: the command wrote %d of its %d files, and only those are recorded; for all, add --unchanged-ok", pattern, len(files), found)
		}
		paths = append(paths, files...)
	}
	return r.distinct(paths), nil
}

func (r *run) stale(path string) bool {
	if r.UnchangedOK || !r.before.untouched(path) {
		return false
	}
	// A shell empties the file that it sends stdout to before record starts.
	info, _ := os.Stat(path)
	stdout, _ := r.Stdout.Stat()
	return !os.SameFile(info, stdout)
}

func (r *run) distinct(paths []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(paths, func(path string) bool {
		repeated := seen[r.absolute(path)]
		seen[r.absolute(path)] = true
		return repeated
	})
}

func (r *run) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.dir, path)
}
